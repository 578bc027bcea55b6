package apis

import xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"

// Credentials locates a JSON object of Terraform provider settings. Settings in spec.config win over it.
type Credentials struct {
	// Where the settings are. A namespaced ProviderConfig can use only None and Secret.
	// +kubebuilder:validation:Enum=None;Secret;InjectedIdentity;Environment;Filesystem
	Source xpv2.CredentialsSource `json:"source"`

	// The Secret key that holds the settings.
	// +optional
	SecretRef *KeyRef `json:"secretRef,omitempty"`

	// The controller's environment variable that holds the settings.
	// +optional
	Env *xpv2.EnvSelector `json:"env,omitempty"`

	// The controller's file that holds the settings.
	// +optional
	Fs *xpv2.FsSelector `json:"fs,omitempty"`
}

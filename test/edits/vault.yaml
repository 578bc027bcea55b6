prepare:
  - 'POST sys/auth/OWNER-approle {"type":"approle"}'
  - 'POST sys/mounts/OWNER-transit {"type":"transit"}'
volatile: [request_id, accessor, uuid, id, creation_time, last_update_time, created_time, updated_time, keys]
sequences:
  - resource: vault_policy
    reads: [GET sys/policies/acl/OWNER-policy]
    base: {name: OWNER-policy, policy: 'path "base/*" { capabilities = ["list"] }'}
    set: {policy: 'path "a/*" { capabilities = ["read"] }'}
    change: {policy: 'path "b/*" { capabilities = ["read", "update"] }'}
    empty: {policy: "# Nothing is allowed."}

  - resource: vault_mount
    reads: [GET sys/mounts/OWNER-mount]
    base: {path: OWNER-mount, type: kv}
    set: {description: first, default_lease_ttl_seconds: 600, audit_non_hmac_request_keys: [a], passthrough_request_headers: [X-A], listing_visibility: unauth}
    change: {description: second, default_lease_ttl_seconds: 1200, audit_non_hmac_request_keys: [b, c], passthrough_request_headers: [X-B], listing_visibility: hidden}
    empty: {description: "", default_lease_ttl_seconds: 0, audit_non_hmac_request_keys: [], passthrough_request_headers: []}

  - resource: vault_auth_backend
    reads: [GET sys/auth/OWNER-auth]
    base: {path: OWNER-auth, type: userpass}
    set: {description: first}
    change: {description: second}
    empty: {description: ""}

  - resource: vault_approle_auth_backend_role
    reads: [GET auth/OWNER-approle/role/app]
    base: {backend: OWNER-approle, role_name: app}
    set: {token_policies: [a, b], token_ttl: 300, secret_id_num_uses: 5, secret_id_bound_cidrs: [10.0.0.0/8]}
    change: {token_policies: [b, c], token_ttl: 600, secret_id_num_uses: 9, secret_id_bound_cidrs: [10.1.0.0/16, 10.2.0.0/16]}
    empty: {token_policies: [], token_ttl: 0, secret_id_num_uses: 0, secret_id_bound_cidrs: []}

  - resource: vault_kv_secret_v2
    reads: [GET secret/data/OWNER-secret]
    base: {mount: secret, name: OWNER-secret, data_json: '{"plain":"value"}'}
    set: {data_json: '{"password":"first-value"}', custom_metadata: {max_versions: 5, data: {team: a}}}
    change: {data_json: '{"password":"second-value"}', custom_metadata: {max_versions: 7, data: {tier: web}}}
    # The provider cannot empty anything in custom_metadata, and writes a new version of the secret each time it is asked to.
    empty: {data_json: "{}", custom_metadata: {max_versions: 7, data: {tier: web}}}

  - resource: vault_identity_entity
    reads: [GET identity/entity/name/OWNER-entity]
    base: {name: OWNER-entity}
    set: {policies: [a], metadata: {team: a}, disabled: true}
    change: {policies: [b, c], metadata: {tier: web}, disabled: true}
    empty: {policies: [], metadata: {}, disabled: false}

  - resource: vault_identity_group
    reads: [GET identity/group/name/OWNER-group]
    base: {name: OWNER-group}
    set: {policies: [a], metadata: {team: a}}
    change: {policies: [b, c], metadata: {team: b, tier: web}}
    empty: {policies: [], metadata: {}}

  - resource: vault_token_auth_backend_role
    reads: [GET auth/token/roles/OWNER-role]
    base: {role_name: OWNER-role}
    set: {allowed_policies: [a], orphan: true, renewable: true, token_period: 600, path_suffix: first}
    change: {allowed_policies: [b, c], disallowed_policies: [a], orphan: true, token_period: 900, path_suffix: second}
    empty: {allowed_policies: [], disallowed_policies: [], orphan: false, renewable: false, token_period: 0, path_suffix: ""}

  - resource: vault_transit_secret_backend_key
    reads: [GET OWNER-transit/keys/key]
    base: {backend: OWNER-transit, name: key, deletion_allowed: true}
    set: {auto_rotate_period: 7200, min_encryption_version: 1}
    change: {auto_rotate_period: 86400, min_encryption_version: 1}
    empty: {auto_rotate_period: 0, min_encryption_version: 0}

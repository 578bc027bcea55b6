prepare:
  - 'POST /api/v1/namespaces {"metadata":{"name":"OWNER"}}'
volatile: [uid, resourceVersion, creationTimestamp, time, clusterIP, clusterIPs]
sequences:
  - resource: kubernetes_config_map_v1
    reads: [GET /api/v1/namespaces/OWNER/configmaps/thing]
    base: &named {metadata: {namespace: OWNER, name: thing}}
    set: {metadata: {labels: {team: a}}, data: {first_key: one, secondKey: two}, binary_data: {raw: AAEC}}
    change: {metadata: {labels: {tier: web}, annotations: {note: text}}, data: {first_key: "", third: three}, binary_data: {raw: AwQF}}
    empty: {metadata: {labels: {}, annotations: {}}, data: {}, binary_data: {}}

  - resource: kubernetes_secret_v1
    reads: [GET /api/v1/namespaces/OWNER/secrets/thing]
    base: *named
    set: {metadata: {labels: {team: a}}, data: {user: first-user, password: first-password}}
    change: {metadata: {labels: {team: b}}, data: {password: second-password}}
    empty: {metadata: {labels: {}}, data: {}}

  - resource: kubernetes_service_v1
    reads: [GET /api/v1/namespaces/OWNER/services/thing]
    base: {metadata: {namespace: OWNER, name: thing}, spec: {port: [{name: http, port: 80}]}}
    set: {spec: {selector: {app: a}, publish_not_ready_addresses: true, port: [{name: http, port: 80, target_port: "8080"}]}}
    change: {spec: {selector: {app: b, tier: web}, port: [{name: https, port: 443}, {name: http, port: 80, target_port: web}]}}
    empty: {spec: {selector: {}, publish_not_ready_addresses: false}}

  - resource: kubernetes_role_v1
    reads: [GET /apis/rbac.authorization.k8s.io/v1/namespaces/OWNER/roles/thing]
    base: {metadata: {namespace: OWNER, name: thing}, rule: [{api_groups: [""], resources: [pods], verbs: [get]}]}
    set: {rule: [{api_groups: [""], resources: [pods], verbs: [get, list], resource_names: [one]}]}
    change:
      rule:
        - {api_groups: [apps], resources: [deployments], verbs: [watch]}
        - {api_groups: [""], resources: [pods], verbs: [get], resource_names: [two, three]}
    empty: {rule: [{api_groups: [""], resources: [pods], verbs: [get], resource_names: []}]}

  - resource: kubernetes_limit_range_v1
    reads: [GET /api/v1/namespaces/OWNER/limitranges/thing]
    base: *named
    set: {spec: {limit: [{type: Pod, max: {cpu: 200m, memory: 1Gi}}]}}
    change: {spec: {limit: [{type: Pod, max: {cpu: "1"}}, {type: PersistentVolumeClaim, min: {storage: 24Mi}}]}}
    empty: {spec: {limit: [{type: Pod, max: {}}]}}

  - resource: kubernetes_network_policy_v1
    reads: [GET /apis/networking.k8s.io/v1/namespaces/OWNER/networkpolicies/thing]
    base: {metadata: {namespace: OWNER, name: thing}, spec: {policy_types: [Ingress], pod_selector: {}}}
    set: {spec: {pod_selector: {match_labels: {app: a}}, ingress: [{ports: [{port: "80"}], from: [{ip_block: {cidr: 10.0.0.0/8, except: [10.1.0.0/16]}}]}]}}
    change: {spec: {policy_types: [Ingress, Egress], ingress: [{from: [{namespace_selector: {}}]}], egress: [{ports: [{port: "53", protocol: UDP}]}]}}
    empty: {spec: {pod_selector: {match_labels: {}}, ingress: [{}]}}

  - resource: kubernetes_manifest
    reads: [GET /api/v1/namespaces/OWNER/configmaps/manifest]
    base: {manifest: {apiVersion: v1, kind: ConfigMap, metadata: {namespace: OWNER, name: manifest}}}
    set: {manifest: {data: {first_key: one, secondKey: two}}}
    change: {manifest: {data: {first_key: changed, third: three}}}
    empty: {manifest: {data: {first_key: ""}}}

# yaml-language-server: $schema=ramjet.schema.json
provider:
  name: random
  source: hashicorp/random
  version: 3.9.0
  # The release's schema (HashiCorp, MPL-2.0), kept here so that regenerating needs no download.
  schema: schema.json

group: random.crossplane.io

resources:
  random_password:
    connectionKeys:
      password: "{{ .result }}"

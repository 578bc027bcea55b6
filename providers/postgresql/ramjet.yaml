# yaml-language-server: $schema=ramjet.schema.json
provider:
  name: postgresql
  source: cyrilgdn/postgresql
  version: 1.26.0
  # The release's schema (the provider's authors, MPL-2.0), kept here so that regenerating needs no download.
  schema: schema.json

group: postgresql.crossplane.io

resources:
  postgresql_role:
    connectionKeys:
      username: "{{ .name }}"

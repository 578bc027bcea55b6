terraform {
  required_providers {
    postgresql = { source = "registry.terraform.io/hashicorp/postgresql" }
    random     = { source = "registry.terraform.io/hashicorp/random" }
  }
}

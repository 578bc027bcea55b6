terraform {
  required_providers {
    aws        = { source = "registry.terraform.io/hashicorp/aws" }
    postgresql = { source = "registry.terraform.io/hashicorp/postgresql" }
    vault      = { source = "registry.terraform.io/hashicorp/vault" }
  }
}

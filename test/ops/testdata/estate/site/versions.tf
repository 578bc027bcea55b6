terraform {
  required_providers {
    aws    = { source = "registry.terraform.io/hashicorp/aws", configuration_aliases = [aws.west] }
    random = { source = "registry.terraform.io/hashicorp/random" }
    tls    = { source = "registry.terraform.io/hashicorp/tls" }
    vault  = { source = "registry.terraform.io/hashicorp/vault" }
  }
}

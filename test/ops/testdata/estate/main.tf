# Each site has 25 resources.
variable "sites" {
  type = number
}

module "site" {
  source    = "./site"
  count     = var.sites
  name      = "site${count.index}"
  providers = { aws = aws, aws.west = aws.west }
}

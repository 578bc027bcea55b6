variable "name" {
  type = string
}

resource "random_password" "role" {
  count  = 2
  length = 20
}

resource "postgresql_role" "app" {
  count    = 2
  name     = "${var.name}_${count.index}"
  login    = true
  inherit  = count.index == 0
  password = random_password.role[count.index].result
}

resource "postgresql_schema" "app" {
  name     = var.name
  database = "postgres"
  owner    = postgresql_role.app[0].name
}

resource "postgresql_grant" "usage" {
  database    = "postgres"
  schema      = postgresql_schema.app.name
  role        = postgresql_role.app[1].name
  object_type = "schema"
  privileges  = ["USAGE"]
}

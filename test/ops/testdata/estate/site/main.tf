variable "name" {
  type = string
}

module "network" {
  source = "./network"
  name   = var.name
}

module "database" {
  source   = "./database"
  for_each = toset(["Orders"])
  name     = lower("${var.name}_${each.key}")
}

data "aws_iam_policy_document" "assume" {
  statement {
    actions = ["sts:AssumeRole"]
    principals {
      type        = "Service"
      identifiers = ["ec2.amazonaws.com"]
    }
  }
}

resource "aws_iam_role" "app" {
  name_prefix          = "${var.name}-"
  assume_role_policy   = data.aws_iam_policy_document.assume.json
  max_session_duration = 7200
}

resource "aws_iam_policy" "read" {
  name = "${var.name}-read"
  policy = jsonencode({
    Version   = "2012-10-17"
    Statement = [{ Effect = "Allow", Action = "s3:GetObject", Resource = "${aws_s3_bucket.files.arn}/$${aws:username}/*" }]
  })
}

resource "aws_iam_role_policy_attachment" "read" {
  role       = aws_iam_role.app.name
  policy_arn = aws_iam_policy.read.arn
}

resource "aws_iam_user" "ci" {
  name = "${var.name}-ci"
  tags = { team = "yes", "example.org/token" = "token-${random_password.token.result}" }
}

resource "aws_iam_access_key" "ci" {
  user = aws_iam_user.ci.name
}

resource "aws_s3_bucket" "files" {
  bucket        = "${var.name}-files"
  force_destroy = true
}

resource "aws_ssm_parameter" "token" {
  provider = aws.west
  name     = "/${var.name}/token"
  type     = "SecureString"
  value    = random_password.token.result
}

resource "random_password" "token" {
  length  = 24
  special = false
}

resource "random_pet" "host" {
  keepers = { site = var.name }
}

resource "random_bytes" "salt" {
  length = 16
}

resource "tls_private_key" "ca" {
  algorithm   = "ECDSA"
  ecdsa_curve = "P256"
}

resource "tls_self_signed_cert" "ca" {
  private_key_pem       = tls_private_key.ca.private_key_pem
  validity_period_hours = 8760
  is_ca_certificate     = true
  allowed_uses          = ["cert_signing"]
  subject {
    common_name = random_pet.host.id
  }
}

resource "vault_mount" "kv" {
  path    = var.name
  type    = "kv"
  options = { version = "1" }
}

resource "vault_kv_secret" "ca" {
  path      = "${vault_mount.kv.path}/ca"
  data_json = jsonencode({ key = tls_private_key.ca.private_key_pem })
}

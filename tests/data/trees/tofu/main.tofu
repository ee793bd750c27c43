resource "terraform_data" "which" { input = ["tofu", local.json] }

resource "terraform_data" "on" {
  input = "base"
  lifecycle { enabled = true }
}

resource "terraform_data" "off" {
  lifecycle { enabled = local.json == "tf.json" }
}

module "on" {
  source = "./unit"
  lifecycle { enabled = true }
}

module "off" {
  source = "./unit"
  lifecycle { enabled = false }
}

resource "terraform_data" "nulls" {
  input = [terraform_data.off == null, module.off == null, try(terraform_data.off.id, "none")]
}

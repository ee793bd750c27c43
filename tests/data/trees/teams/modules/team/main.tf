variable "name" { type = string }
variable "settings" {}
variable "restart" { type = bool }

module "vm" {
  source  = "../vm"
  count   = var.settings.size
  name    = format("%s-%02d", var.name, count.index)
  restart = var.restart
  disk    = merge(var.settings.disk, { zone = element(tolist(var.settings.zones), count.index) })
}

resource "terraform_data" "zone" {
  for_each = var.settings.zones
  input    = [each.key, path.module, terraform.workspace, try(module.vm[1].name, "alone")]
}

output "names" { value = module.vm[*].name }

variable "teams" {
  type = map(object({
    size  = optional(number, 1)
    zones = optional(set(string), ["b", "a"])
    disk  = optional(object({ kind = optional(string, "ssd"), gb = optional(number) }), {})
  }))
}

variable "tier" { default = "dev" }

locals {
  prefix = "replaced"
  active = { for name, team in var.teams : name => team if team.size > 0 }
}

module "team" {
  source   = "./modules/team"
  for_each = local.active
  name     = "${local.prefix}-${each.key}"
  settings = each.value
  restart  = each.key == "etl" ? false : null
}

resource "terraform_data" "summary" {
  input = {
    names = flatten([for team in module.team : team.names])
    sizes = { for name, team in var.teams : tostring(team.size) => name... }
    text  = <<-EOT
      %{for name, team in module.team~}
      ${name}: ${join(",", team.names)} in ${var.tier}
      %{endfor~}
    EOT
  }
}

resource "terraform_data" "overridden" {
  count = 1
  input = "base"
}

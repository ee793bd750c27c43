resource "terraform_data" "first" {}
resource "terraform_data" "keyed" { count = 2 }
resource "terraform_data" "adopted" {}
resource "terraform_data" "ids" {}

module "before" {
  source = "./old"
  count  = 2
}

module "single" { source = "./old" }
module "emptied" { source = "./old" }

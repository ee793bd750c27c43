locals { prefix = "acme" }

resource "terraform_data" "overridden" {
  count = 2
  input = "first override"
}

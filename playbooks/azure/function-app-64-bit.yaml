format: 1
id: azure-function-app-64-bit
title: A new function app runs a 32-bit worker although use_32_bit_worker is false
about: >-
  The provider leaves a false site_config.use_32_bit_worker out when it creates a function app, and
  Azure defaults to 32 bits. A second terraform apply also corrects it.
references:
  - https://github.com/hashicorp/terraform-provider-azurerm/issues/18228
provider:
  source: hashicorp/azurerm
  affected: ">=3.0.0, <3.28.0"
lasts: true
checked:
  date: 2026-12-25
  against: azure-mgmt-web 11.0.1 (update_configuration, SiteConfig)

resource: [azurerm_windows_function_app, azurerm_linux_function_app]
kind: azure/site-config

fields:
  - config: site_config.use_32_bit_worker
    live: properties.use32BitWorkerProcess
    type: bool
    when: not want

rules:
  - then: traffic
    reason: Code that was built for the old bitness alone stops working.

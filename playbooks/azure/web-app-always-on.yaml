format: 1
id: azure-web-app-always-on
title: A Linux web app ignores changes to always_on
about: >-
  The provider sends site_config.always_on when it creates a Linux web app or slot, but leaves it
  out of every update. An app that should stay loaded is unloaded when idle.
references:
  - https://github.com/hashicorp/terraform-provider-azurerm/issues/25115
  - https://github.com/hashicorp/terraform-provider-azurerm/pull/25753
provider:
  source: hashicorp/azurerm
  affected: ">=3.63.0, <3.114.0"
lasts:
  # According to the fix, Azure takes the missing value for false.
  undone_by: the next apply that changes site_config or app_settings
  versions: ">=3.63.0, <3.114.0"
checked:
  date: 2026-12-25
  against: azure-mgmt-web 11.0.1 (update_configuration, SiteConfig)

resource: [azurerm_linux_web_app, azurerm_linux_web_app_slot]
kind: azure/site-config

fields:
  - config: site_config.always_on
    live: properties.alwaysOn
    type: bool
    normalize: "{{ it or false }}"

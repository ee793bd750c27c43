format: 1
id: azure-storage-immutability
title: A storage account's immutability policy ignores every change, even a lock
about: >-
  The provider reports an update to immutability_policy as applied, but never sends it. A retention
  policy that is believed to be locked is not.
references:
  - https://github.com/hashicorp/terraform-provider-azurerm/issues/23435
provider:
  source: hashicorp/azurerm
  affected: ">=3.28.0, <4.21.0"
lasts: true
checked:
  date: 2026-12-25
  against: azure-mgmt-storage 25.3.0 (AccountImmutabilityPolicyProperties)

resource: azurerm_storage_account
kind: azure/storage-account

fields:
  - config: immutability_policy.state
    live: properties.immutableStorageWithVersioning.immutabilityPolicy.state
    type: string
  - config: immutability_policy.period_since_creation_in_days
    live: properties.immutableStorageWithVersioning.immutabilityPolicy.immutabilityPeriodSinceCreationInDays
    type: number
  - config: immutability_policy.allow_protected_append_writes
    live: properties.immutableStorageWithVersioning.immutabilityPolicy.allowProtectedAppendWrites
    type: bool
    normalize: "{{ it or false }}"

rules:
  - when: live | at("properties.immutableStorageWithVersioning.enabled") != true
    then: blocked
    reason: >-
      Immutability can be enabled only when an account is created. Terraform would replace this one,
      and delete its data.

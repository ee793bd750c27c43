format: 1
kind: azure/storage-account
noun: storage account
api:
  cloud: azure
  version: "2025-08-01"
  limits:
    - { calls: reads, rate: 25, burst: 250 }
    - { calls: writes, rate: 10, burst: 200 }
    # Storage's own, beside Resource Manager's.
    - { calls: reads, rate: 800, per: 5m }
    - { calls: writes, rate: 10 }
    - { calls: writes, rate: 1200, per: 1h }
permissions:
  read: [Microsoft.Storage/storageAccounts/read]
  write:
    - Microsoft.Storage/storageAccounts/write
    # Only for a conversion.
    - Microsoft.Storage/storageAccounts/accountMigrations/write

# Azure ignores case in ids, and may spell one differently in state and in a list.
id: "{{ state.id | lower }}"
pasted_id: "{{ it | lower }}"
name: "{{ live.name }}"
status: >-
  {{ 'Converting' if live | at('properties.accountMigrationInProgress')
  or live | at('properties.storageAccountSkuConversionStatus.skuConversionStatus') == 'InProgress'
  else 'FailingOver' if live | at('properties.failoverInProgress')
  else live.properties.provisioningState }}

read:
  get: "{{ id }}"

list:
  get: /subscriptions/{{ scope }}/providers/Microsoft.Storage/storageAccounts
  items: value
  id: "{{ it.id | lower }}"

# A SKU such as Standard_LRS joins two attributes. `sku.replication` is the second alone.
document: "{{ it | merge({'sku': {'replication': it.sku.name | split('_') | last}}) }}"

witness: [name, resource_group_name]

readonly:
  - properties.accountMigrationInProgress
  - properties.failoverInProgress
  - properties.provisioningState
  - properties.storageAccountSkuConversionStatus

guard:
  - kind
  - identity
  - sku.replication
  - sku.tier
  - properties.allowBlobPublicAccess
  - properties.allowSharedKeyAccess
  - properties.encryption.keySource
  - properties.immutableStorageWithVersioning
  - properties.minimumTlsVersion
  - properties.networkAcls
  - properties.publicNetworkAccess
  - properties.supportsHttpsTrafficOnly

busy: >-
  live.properties.provisioningState != "Succeeded"
  or live | at("properties.accountMigrationInProgress") == true
  or live | at("properties.failoverInProgress") == true
  or live | at("properties.storageAccountSkuConversionStatus.skuConversionStatus") == "InProgress"

# A conversion can take days, which is too long to hold a state lock. It is left pending.
timeout: 10m

rules:
  # The write goes to the id that the answer gives.
  - when: live.id | lower != id
    then: blocked
    reason: Azure answered with another account.

  - when: touches("sku.replication") and after.sku.replication in ["ZRS", "GZRS", "RAGZRS"]
    then: cost
    reason: "{{ after.sku.replication }} costs more than {{ before.sku.replication }}."
  - when: touches("sku.replication") and after.sku.replication in ["LRS", "GRS", "RAGRS"]
    then: traffic
    reason: >-
      The account no longer survives the loss of a zone. If it was made
      {{ before.sku.replication }} on purpose, change the config instead.
  - when: touches("sku.replication")
    then: note
    reason: A conversion can take 72 hours to begin. Follow it with tfmend resume.

  - when: >-
      touches("properties.immutableStorageWithVersioning")
      and before | at("properties.immutableStorageWithVersioning.immutabilityPolicy.state") == "Locked"
      and (touches(
      "properties.immutableStorageWithVersioning.immutabilityPolicy.state",
      "properties.immutableStorageWithVersioning.immutabilityPolicy.allowProtectedAppendWrites")
      or after.properties.immutableStorageWithVersioning.immutabilityPolicy.immutabilityPeriodSinceCreationInDays
      < before.properties.immutableStorageWithVersioning.immutabilityPolicy.immutabilityPeriodSinceCreationInDays)
    then: blocked
    reason: The policy is locked. Only a longer period is allowed.
  - when: >-
      after | at("properties.immutableStorageWithVersioning.immutabilityPolicy.state") == "Locked"
      and before | at("properties.immutableStorageWithVersioning.immutabilityPolicy.state")
      not in ["Unlocked", "Locked"]
    then: blocked
    reason: Only an Unlocked policy can be locked. Repair it with state = "Unlocked" first.
  - when: >-
      touches("properties.immutableStorageWithVersioning")
      and after | at("properties.immutableStorageWithVersioning.immutabilityPolicy.state") == "Locked"
    then: irreversible
    reason: >-
      Nobody can unlock the policy, or shorten its period of
      {{ after.properties.immutableStorageWithVersioning.immutabilityPolicy.immutabilityPeriodSinceCreationInDays }}
      days.
  - when: touches("properties.immutableStorageWithVersioning")
    then: access
    reason: The policy decides when blobs can be changed or deleted.

write:
  # The terms are set and seen before the lock, since wrong ones could never be mended after it.
  - patch: "{{ live.id }}"
    covers:
      - properties.immutableStorageWithVersioning.immutabilityPolicy.allowProtectedAppendWrites
      - properties.immutableStorageWithVersioning.immutabilityPolicy.immutabilityPeriodSinceCreationInDays
    when: >-
      touches("properties.immutableStorageWithVersioning.immutabilityPolicy.state")
      and after.properties.immutableStorageWithVersioning.immutabilityPolicy.state == "Locked"
    body:
      properties:
        immutableStorageWithVersioning: >-
          {{ after.properties.immutableStorageWithVersioning
          | merge({'immutabilityPolicy': {'state': 'Unlocked'}}) }}
    until: >-
      live.properties.immutableStorageWithVersioning.immutabilityPolicy.immutabilityPeriodSinceCreationInDays
      == after.properties.immutableStorageWithVersioning.immutabilityPolicy.immutabilityPeriodSinceCreationInDays
      and (live | at("properties.immutableStorageWithVersioning.immutabilityPolicy.allowProtectedAppendWrites") or false)
      == (after | at("properties.immutableStorageWithVersioning.immutabilityPolicy.allowProtectedAppendWrites") or false)

  - patch: "{{ live.id }}"
    covers: [properties.immutableStorageWithVersioning.immutabilityPolicy]
    body:
      properties:
        immutableStorageWithVersioning: "{{ after.properties.immutableStorageWithVersioning }}"

  # Last, because the account is then busy for days.
  - post: "{{ live.id }}/startAccountMigration"
    covers: [sku.replication]
    body:
      properties:
        targetSkuName: "{{ live.sku.name | split('_') | first }}_{{ after.sku.replication }}"
    until: live.sku.replication == after.sku.replication

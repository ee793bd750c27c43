format: 1
test: locks a policy
playbook: azure-storage-immutability
config:
  name: data
  immutability_policy:
    - { state: Locked, period_since_creation_in_days: 30, allow_protected_append_writes: false }
state:
  name: data
  id: /subscriptions/s/resourceGroups/RG/providers/Microsoft.Storage/storageAccounts/data
response:
  id: /subscriptions/s/resourceGroups/RG/providers/Microsoft.Storage/storageAccounts/data
  kind: StorageV2
  sku: { name: Standard_LRS, tier: Standard }
  properties:
    provisioningState: Succeeded
    immutableStorageWithVersioning:
      enabled: true
      immutabilityPolicy:
        state: Unlocked
        immutabilityPeriodSinceCreationInDays: 30
        allowProtectedAppendWrites: false
expect:
  status: repair
  risks: [access, irreversible]
  changes:
    - path: properties.immutableStorageWithVersioning.immutabilityPolicy.state
      live: Unlocked
      wanted: Locked
  reason: "30 days"
writes:
  - patch: /subscriptions/s/resourceGroups/RG/providers/Microsoft.Storage/storageAccounts/data
    body:
      properties:
        immutableStorageWithVersioning:
          enabled: true
          immutabilityPolicy:
            state: Locked
            immutabilityPeriodSinceCreationInDays: 30
            allowProtectedAppendWrites: false
    then:
      properties:
        immutableStorageWithVersioning:
          enabled: true
          immutabilityPolicy:
            state: Locked
            immutabilityPeriodSinceCreationInDays: 30
            allowProtectedAppendWrites: false
---
format: 1
test: sets the terms before it locks them
playbook: azure-storage-immutability
config:
  name: data
  immutability_policy:
    - { state: Locked, period_since_creation_in_days: 7, allow_protected_append_writes: false }
state:
  name: data
  id: /subscriptions/s/resourceGroups/RG/providers/Microsoft.Storage/storageAccounts/data
response:
  id: /subscriptions/s/resourceGroups/RG/providers/Microsoft.Storage/storageAccounts/data
  kind: StorageV2
  sku: { name: Standard_LRS, tier: Standard }
  properties:
    provisioningState: Succeeded
    immutableStorageWithVersioning:
      enabled: true
      immutabilityPolicy:
        state: Unlocked
        immutabilityPeriodSinceCreationInDays: 30
        allowProtectedAppendWrites: false
expect: { status: repair, risks: [access, irreversible] }
writes:
  - patch: /subscriptions/s/resourceGroups/RG/providers/Microsoft.Storage/storageAccounts/data
    body:
      properties:
        immutableStorageWithVersioning:
          enabled: true
          immutabilityPolicy:
            state: Unlocked
            immutabilityPeriodSinceCreationInDays: 7
            allowProtectedAppendWrites: false
    then:
      properties:
        immutableStorageWithVersioning:
          enabled: true
          immutabilityPolicy:
            state: Unlocked
            immutabilityPeriodSinceCreationInDays: 7
            allowProtectedAppendWrites: false
  - patch: /subscriptions/s/resourceGroups/RG/providers/Microsoft.Storage/storageAccounts/data
    body:
      properties:
        immutableStorageWithVersioning:
          enabled: true
          immutabilityPolicy:
            state: Locked
            immutabilityPeriodSinceCreationInDays: 7
            allowProtectedAppendWrites: false
    then:
      properties:
        immutableStorageWithVersioning:
          enabled: true
          immutabilityPolicy:
            state: Locked
            immutabilityPeriodSinceCreationInDays: 7
            allowProtectedAppendWrites: false
---
format: 1
test: changes an unlocked policy
playbook: azure-storage-immutability
config:
  name: data
  immutability_policy:
    - { state: Unlocked, period_since_creation_in_days: 7, allow_protected_append_writes: true }
state:
  name: data
  id: /subscriptions/s/resourceGroups/RG/providers/Microsoft.Storage/storageAccounts/data
response:
  id: /subscriptions/s/resourceGroups/RG/providers/Microsoft.Storage/storageAccounts/data
  kind: StorageV2
  sku: { name: Standard_LRS, tier: Standard }
  properties:
    provisioningState: Succeeded
    immutableStorageWithVersioning:
      enabled: true
      immutabilityPolicy:
        state: Unlocked
        immutabilityPeriodSinceCreationInDays: 30
        allowProtectedAppendWrites: false
expect: { status: repair, risks: [access] }
writes:
  - patch: /subscriptions/s/resourceGroups/RG/providers/Microsoft.Storage/storageAccounts/data
    body:
      properties:
        immutableStorageWithVersioning:
          enabled: true
          immutabilityPolicy:
            state: Unlocked
            immutabilityPeriodSinceCreationInDays: 7
            allowProtectedAppendWrites: true
    then:
      properties:
        immutableStorageWithVersioning:
          enabled: true
          immutabilityPolicy:
            state: Unlocked
            immutabilityPeriodSinceCreationInDays: 7
            allowProtectedAppendWrites: true
---
format: 1
test: lengthens a locked policy
playbook: azure-storage-immutability
config:
  name: data
  immutability_policy:
    - { state: Locked, period_since_creation_in_days: 60, allow_protected_append_writes: false }
state:
  name: data
  id: /subscriptions/s/resourceGroups/RG/providers/Microsoft.Storage/storageAccounts/data
response:
  id: /subscriptions/s/resourceGroups/RG/providers/Microsoft.Storage/storageAccounts/data
  kind: StorageV2
  sku: { name: Standard_LRS, tier: Standard }
  properties:
    provisioningState: Succeeded
    immutableStorageWithVersioning:
      enabled: true
      immutabilityPolicy:
        state: Locked
        immutabilityPeriodSinceCreationInDays: 30
        allowProtectedAppendWrites: false
expect: { status: repair, risks: [access, irreversible] }
writes:
  - patch: /subscriptions/s/resourceGroups/RG/providers/Microsoft.Storage/storageAccounts/data
    body:
      properties:
        immutableStorageWithVersioning:
          enabled: true
          immutabilityPolicy:
            state: Locked
            immutabilityPeriodSinceCreationInDays: 60
            allowProtectedAppendWrites: false
    then:
      properties:
        immutableStorageWithVersioning:
          enabled: true
          immutabilityPolicy:
            state: Locked
            immutabilityPeriodSinceCreationInDays: 60
            allowProtectedAppendWrites: false
---
format: 1
test: accepts a policy that matches
playbook: azure-storage-immutability
config:
  name: data
  immutability_policy:
    - { state: Locked, period_since_creation_in_days: 30, allow_protected_append_writes: false }
state:
  name: data
  id: /subscriptions/s/resourceGroups/RG/providers/Microsoft.Storage/storageAccounts/data
response:
  id: /subscriptions/s/resourceGroups/RG/providers/Microsoft.Storage/storageAccounts/data
  kind: StorageV2
  sku: { name: Standard_LRS, tier: Standard }
  properties:
    provisioningState: Succeeded
    immutableStorageWithVersioning:
      enabled: true
      immutabilityPolicy:
        state: Locked
        immutabilityPeriodSinceCreationInDays: 30
        allowProtectedAppendWrites: false
expect: { status: in_sync }
---
format: 1
test: leaves a policy alone if the config has none
playbook: azure-storage-immutability
config: { name: data }
state:
  name: data
  id: /subscriptions/s/resourceGroups/RG/providers/Microsoft.Storage/storageAccounts/data
response:
  id: /subscriptions/s/resourceGroups/RG/providers/Microsoft.Storage/storageAccounts/data
  kind: StorageV2
  sku: { name: Standard_LRS, tier: Standard }
  properties:
    provisioningState: Succeeded
    immutableStorageWithVersioning:
      enabled: true
      immutabilityPolicy:
        state: Unlocked
        immutabilityPeriodSinceCreationInDays: 30
        allowProtectedAppendWrites: false
expect: { status: skipped }
---
format: 1
test: cannot unlock a policy
playbook: azure-storage-immutability
config:
  name: data
  immutability_policy:
    - { state: Unlocked, period_since_creation_in_days: 30, allow_protected_append_writes: false }
state:
  name: data
  id: /subscriptions/s/resourceGroups/RG/providers/Microsoft.Storage/storageAccounts/data
response:
  id: /subscriptions/s/resourceGroups/RG/providers/Microsoft.Storage/storageAccounts/data
  kind: StorageV2
  sku: { name: Standard_LRS, tier: Standard }
  properties:
    provisioningState: Succeeded
    immutableStorageWithVersioning:
      enabled: true
      immutabilityPolicy:
        state: Locked
        immutabilityPeriodSinceCreationInDays: 30
        allowProtectedAppendWrites: false
expect: { status: blocked, reason: The policy is locked }
---
format: 1
test: cannot shorten a locked policy
playbook: azure-storage-immutability
config:
  name: data
  immutability_policy:
    - { state: Locked, period_since_creation_in_days: 7, allow_protected_append_writes: false }
state:
  name: data
  id: /subscriptions/s/resourceGroups/RG/providers/Microsoft.Storage/storageAccounts/data
response:
  id: /subscriptions/s/resourceGroups/RG/providers/Microsoft.Storage/storageAccounts/data
  kind: StorageV2
  sku: { name: Standard_LRS, tier: Standard }
  properties:
    provisioningState: Succeeded
    immutableStorageWithVersioning:
      enabled: true
      immutabilityPolicy:
        state: Locked
        immutabilityPeriodSinceCreationInDays: 30
        allowProtectedAppendWrites: false
expect: { status: blocked, reason: The policy is locked }
---
format: 1
test: cannot allow appends under a locked policy
playbook: azure-storage-immutability
config:
  name: data
  immutability_policy:
    - { state: Locked, period_since_creation_in_days: 30, allow_protected_append_writes: true }
state:
  name: data
  id: /subscriptions/s/resourceGroups/RG/providers/Microsoft.Storage/storageAccounts/data
response:
  id: /subscriptions/s/resourceGroups/RG/providers/Microsoft.Storage/storageAccounts/data
  kind: StorageV2
  sku: { name: Standard_LRS, tier: Standard }
  properties:
    provisioningState: Succeeded
    immutableStorageWithVersioning:
      enabled: true
      immutabilityPolicy:
        state: Locked
        immutabilityPeriodSinceCreationInDays: 30
        allowProtectedAppendWrites: false
expect: { status: blocked, reason: The policy is locked }
---
format: 1
test: cannot lock a disabled policy
playbook: azure-storage-immutability
config:
  name: data
  immutability_policy:
    - { state: Locked, period_since_creation_in_days: 30, allow_protected_append_writes: false }
state:
  name: data
  id: /subscriptions/s/resourceGroups/RG/providers/Microsoft.Storage/storageAccounts/data
response:
  id: /subscriptions/s/resourceGroups/RG/providers/Microsoft.Storage/storageAccounts/data
  kind: StorageV2
  sku: { name: Standard_LRS, tier: Standard }
  properties:
    provisioningState: Succeeded
    immutableStorageWithVersioning:
      enabled: true
      immutabilityPolicy:
        state: Disabled
        immutabilityPeriodSinceCreationInDays: 30
        allowProtectedAppendWrites: false
expect: { status: blocked, reason: Only an Unlocked policy }
---
format: 1
test: cannot give an account immutability
playbook: azure-storage-immutability
config:
  name: data
  immutability_policy:
    - { state: Unlocked, period_since_creation_in_days: 30, allow_protected_append_writes: false }
state:
  name: data
  id: /subscriptions/s/resourceGroups/RG/providers/Microsoft.Storage/storageAccounts/data
response:
  id: /subscriptions/s/resourceGroups/RG/providers/Microsoft.Storage/storageAccounts/data
  kind: StorageV2
  sku: { name: Standard_LRS, tier: Standard }
  properties: { provisioningState: Succeeded }
expect: { status: blocked, reason: when an account is created }

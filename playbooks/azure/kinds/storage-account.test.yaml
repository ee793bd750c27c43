format: 1
test: reads an object that has every guarded and identifying path
playbook: azure-storage-replication
config: { account_replication_type: ZRS }
state: { id: &id /subscriptions/s/resourceGroups/RG/providers/Microsoft.Storage/storageAccounts/data }
response:
  id: *id
  kind: StorageV2
  identity: { type: SystemAssigned }
  sku: { name: Standard_ZRS, tier: Standard }
  properties:
    provisioningState: Succeeded
    allowBlobPublicAccess: false
    allowSharedKeyAccess: true
    encryption: { keySource: Microsoft.Storage }
    immutableStorageWithVersioning: { enabled: true }
    minimumTlsVersion: TLS1_2
    networkAcls: { defaultAction: Allow }
    publicNetworkAccess: Enabled
    supportsHttpsTrafficOnly: true
expect: { status: in_sync }

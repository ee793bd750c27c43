format: 1
test: reads an object that has every guarded and identifying path
playbook: azure-apim-zones
config: { zones: ["1", "2"] }
state: { id: &id /subscriptions/s/resourceGroups/RG/providers/Microsoft.ApiManagement/service/api }
response:
  id: *id
  sku: { name: Premium, capacity: 2 }
  zones: ["1", "2"]
  identity: { type: SystemAssigned }
  properties:
    provisioningState: Succeeded
    additionalLocations: null
    customProperties: { Microsoft.WindowsAzure.ApiManagement.Gateway.Protocols.Server.Http2: "False" }
    publicNetworkAccess: Enabled
    virtualNetworkConfiguration: null
    virtualNetworkType: None
expect: { status: in_sync }

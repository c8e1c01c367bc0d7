# What FOCUS 1.0 asks of column names, and of the way times and numbers are written. An export that
# gets these wrong does so in every row, so they have a rule of their own, with its own action.
apiVersion: kafka-gatekeeper.io/v1alpha1
kind: GatekeeperRule
metadata:
  name: focus-spelling
  namespace: finops
spec:
  topics: [billing.focus]
  # The export decides these, not the team whose cost the row is.
  owner: {default: finops}
  action: Observe

  lists:
    columns:
      values: [AvailabilityZone, BilledCost, BillingAccountId, BillingAccountName, BillingCurrency,
        BillingPeriodEnd, BillingPeriodStart, ChargeCategory, ChargeClass, ChargeDescription,
        ChargeFrequency, ChargePeriodEnd, ChargePeriodStart, CommitmentDiscountCategory,
        CommitmentDiscountId, CommitmentDiscountName, CommitmentDiscountStatus, CommitmentDiscountType,
        ConsumedQuantity, ConsumedUnit, ContractedCost, ContractedUnitPrice, EffectiveCost,
        InvoiceIssuerName, ListCost, ListUnitPrice, PricingCategory, PricingQuantity, PricingUnit,
        ProviderName, PublisherName, RegionId, RegionName, ResourceId, ResourceName, ResourceType,
        ServiceCategory, ServiceName, SkuId, SkuPriceId, SubAccountId, SubAccountName, Tags]

  # focus.yaml reports a time that is missing or is no real time.
  fields:
    - name: BillingPeriodStart
      type: string
      optional: true
      rule: &utc it.matches("^[0-9-]{10}T[0-9:]{8}Z$")
      message: &writeUtc Write the time as 2024-09-01T00:00:00Z, in UTC, with T and Z and no fraction of a second
    - {name: BillingPeriodEnd, type: string, optional: true, rule: *utc, message: *writeUtc}
    - {name: ChargePeriodStart, type: string, optional: true, rule: *utc, message: *writeUtc}
    - {name: ChargePeriodEnd, type: string, optional: true, rule: *utc, message: *writeUtc}

  checks:
    - name: no-plus-sign
      rule: >-
        ["BilledCost", "ConsumedQuantity", "ContractedCost", "ContractedUnitPrice", "EffectiveCost",
        "ListCost", "ListUnitPrice", "PricingQuantity"]
        .all(column, !(column in self) || type(self[column]) != string || !self[column].contains("+"))
      message: Write numbers with no plus sign, as 333 or 3.5E7
    - name: custom-column-prefix
      rule: self.all(column, column in lists.columns || column.startsWith("x_"))
      message: The row has a column that is not in FOCUS 1.0. Start its name with x_, or correct its spelling
    - name: custom-column-name
      action: Observe
      rule: self.all(column, !column.startsWith("x_") || column.matches("^x_[A-Z][A-Za-z0-9]{0,47}$"))
      message: A custom column should be named like x_CostCenter, with letters and digits, in 50 characters at most

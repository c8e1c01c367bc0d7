# What FOCUS 1.0, the FinOps Open Cost and Usage Specification, asks of the values in a row.
apiVersion: kafka-gatekeeper.io/v1alpha1
kind: GatekeeperRule
metadata:
  name: focus
  namespace: finops
spec:
  topics: [billing.focus]
  owner:
    keys: [Tags.team, SubAccountName]
    ignoreCase: true
    default: finops
  # This action is for the MUSTs. Advice has an action of its own, and so is never enforced.
  action: Observe

  lists:
    placeholders:
      values: ["", "NULL", "null", "N/A", "n/a", "Not Applicable"]
    serviceCategories:
      values: [AI and Machine Learning, Analytics, Business Applications, Compute, Databases,
        Developer Tools, Identity, Integration, Internet of Things, Management and Governance, Media,
        Migration, Mobile, Multicloud, Networking, Other, Security, Storage, Web]

  fields:
    # Columns that every row has, with a value.
    - name: BillingAccountId
      type: string
      rule: &real '!(it in lists.placeholders)'
      message: &needsValue This column needs a real value, not an empty string or a stand-in such as N/A
    - {name: InvoiceIssuerName, type: string, rule: *real, message: *needsValue}
    - {name: ProviderName, type: string, rule: *real, message: *needsValue}
    - {name: PublisherName, type: string, rule: *real, message: *needsValue}
    - {name: ServiceName, type: string, rule: *real, message: *needsValue}
    - {name: BilledCost, type: decimal}
    - {name: ContractedCost, type: decimal}
    - {name: EffectiveCost, type: decimal}
    - {name: ListCost, type: decimal}
    - name: BillingCurrency
      type: string
      rule: it.isCurrency()
      message: BillingCurrency must be an ISO 4217 code in capitals, such as USD
    - name: ChargeCategory
      type: string
      rule: it in ["Usage", "Purchase", "Tax", "Credit", "Adjustment"]
      message: ChargeCategory must be Usage, Purchase, Tax, Credit or Adjustment, in that letter case
    - name: ServiceCategory
      type: string
      rule: it in lists.serviceCategories
      message: ServiceCategory must be one of the 19 in FOCUS 1.0, such as Compute. Use Other if none fits
    # SQL times are read too, so that an export's periods are checked. spelling.yaml reports them.
    - {name: BillingPeriodStart, type: timestamp, formats: &times [rfc3339, sql]}
    - name: BillingPeriodEnd
      type: timestamp
      formats: *times
      rule: it > BillingPeriodStart
      message: BillingPeriodEnd is the first instant after the period, so it must be later than the start
    - {name: ChargePeriodStart, type: timestamp, formats: *times}
    - name: ChargePeriodEnd
      type: timestamp
      formats: *times
      rule: it > ChargePeriodStart
      message: ChargePeriodEnd is the first instant after the period, so it must be later than the start

    # Columns that every row has, but that may be null.
    - name: BillingAccountName
      type: string
      nullable: true
      rule: *real
      message: &useNull Send null where there is no value, not an empty string or a stand-in such as N/A
    - {name: ChargeDescription, type: string, nullable: true, rule: *real, message: *useNull}
    - {name: PricingUnit, type: string, nullable: true, rule: *real, message: *useNull}
    - {name: PricingQuantity, type: decimal, nullable: true}
    - name: ChargeClass
      type: string
      nullable: true
      rule: it == "Correction"
      message: ChargeClass must be Correction if the row corrects an earlier billing period, and otherwise null

    # Columns that a provider may leave out. If yours sends one, change optional to nullable.
    - {name: AvailabilityZone, type: string, optional: true, rule: *real, message: *useNull}
    - {name: CommitmentDiscountId, type: string, optional: true, rule: *real, message: *useNull}
    - {name: CommitmentDiscountName, type: string, optional: true, rule: *real, message: *useNull}
    - {name: CommitmentDiscountType, type: string, optional: true, rule: *real, message: *useNull}
    - {name: ConsumedUnit, type: string, optional: true, rule: *real, message: *useNull}
    - {name: RegionId, type: string, optional: true, rule: *real, message: *useNull}
    - {name: RegionName, type: string, optional: true, rule: *real, message: *useNull}
    - {name: ResourceId, type: string, optional: true, rule: *real, message: *useNull}
    - {name: ResourceName, type: string, optional: true, rule: *real, message: *useNull}
    - {name: ResourceType, type: string, optional: true, rule: *real, message: *useNull}
    - {name: SkuId, type: string, optional: true, rule: *real, message: *useNull}
    - {name: SkuPriceId, type: string, optional: true, rule: *real, message: *useNull}
    - {name: SubAccountId, type: string, optional: true, rule: *real, message: *useNull}
    - {name: SubAccountName, type: string, optional: true, rule: *real, message: *useNull}
    - {name: ConsumedQuantity, type: decimal, optional: true}
    - name: ListUnitPrice
      type: decimal
      optional: true
      rule: it >= 0
      message: &negativePrice A unit price cannot be negative. A refund has a negative quantity and cost
    - {name: ContractedUnitPrice, type: decimal, optional: true, rule: it >= 0, message: *negativePrice}
    - name: ChargeFrequency
      type: string
      optional: true
      rule: it in ["One-Time", "Recurring", "Usage-Based"]
      message: ChargeFrequency must be One-Time, Recurring or Usage-Based, in that letter case
    - name: CommitmentDiscountCategory
      type: string
      optional: true
      rule: it in ["Spend", "Usage"]
      message: CommitmentDiscountCategory must be Spend, Usage or null
    - name: CommitmentDiscountStatus
      type: string
      optional: true
      rule: it in ["Used", "Unused"]
      message: CommitmentDiscountStatus must be Used, Unused or null
    - name: PricingCategory
      type: string
      optional: true
      rule: it in ["Standard", "Dynamic", "Committed", "Other"]
      message: PricingCategory must be Standard, Dynamic, Committed, Other or null
    - name: Tags
      type: map
      fromString: true
      optional: true
      rule: it.all(key, type(it[key]) != map && type(it[key]) != list)
      message: A tag's value must be a string, number, boolean or null, not an object or an array

  checks:
    # Columns that a provider sends together or not at all. Null counts as sent.
    - name: region-columns
      rule: >-
        (has(self.RegionId) || isNull(self.RegionId))
        == (has(self.RegionName) || isNull(self.RegionName))
      message: Send both RegionId and RegionName, even if one is null, or neither
    - name: resource-columns
      rule: >-
        (has(self.ResourceId) || isNull(self.ResourceId))
        == (has(self.ResourceName) || isNull(self.ResourceName))
      message: Send both ResourceId and ResourceName, even if one is null, or neither
    - name: sub-account-columns
      rule: >-
        (has(self.SubAccountId) || isNull(self.SubAccountId))
        == (has(self.SubAccountName) || isNull(self.SubAccountName))
      message: Send both SubAccountId and SubAccountName, even if one is null, or neither
    - name: consumed-columns
      rule: >-
        (has(self.ConsumedQuantity) || isNull(self.ConsumedQuantity))
        == (has(self.ConsumedUnit) || isNull(self.ConsumedUnit))
      message: Send both ConsumedQuantity and ConsumedUnit, even if one is null, or neither
    - name: commitment-columns
      rule: >-
        [has(self.CommitmentDiscountId) || isNull(self.CommitmentDiscountId),
        has(self.CommitmentDiscountCategory) || isNull(self.CommitmentDiscountCategory),
        has(self.CommitmentDiscountName) || isNull(self.CommitmentDiscountName),
        has(self.CommitmentDiscountStatus) || isNull(self.CommitmentDiscountStatus),
        has(self.CommitmentDiscountType) || isNull(self.CommitmentDiscountType)].distinct().size() == 1
      message: Send all five CommitmentDiscount columns, even if some are null, or none

    # What each kind of charge needs. A correction may leave these null.
    - name: needs-pricing-quantity
      rule: >-
        !isNull(self.PricingQuantity) || ChargeClass == "Correction"
        || !(ChargeCategory in ["Usage", "Purchase"])
      message: Usage and purchases need a PricingQuantity
    - name: needs-pricing-unit
      rule: >-
        !isNull(self.PricingUnit) || ChargeClass == "Correction"
        || !(ChargeCategory in ["Usage", "Purchase"])
      message: Usage and purchases need a PricingUnit
    - name: needs-pricing-category
      rule: >-
        !isNull(self.PricingCategory) || ChargeClass == "Correction"
        || !(ChargeCategory in ["Usage", "Purchase"])
      message: Usage and purchases need a PricingCategory
    - name: needs-list-unit-price
      rule: >-
        !isNull(self.ListUnitPrice) || ChargeClass == "Correction"
        || !(ChargeCategory in ["Usage", "Purchase"])
      message: Usage and purchases need a ListUnitPrice
    - name: needs-contracted-unit-price
      rule: >-
        !isNull(self.ContractedUnitPrice) || ChargeClass == "Correction"
        || !(ChargeCategory in ["Usage", "Purchase"])
      message: Usage and purchases need a ContractedUnitPrice. With no negotiated discount it is the ListUnitPrice
    - name: needs-sku-id
      rule: >-
        !isNull(self.SkuId) || ChargeClass == "Correction"
        || !(ChargeCategory in ["Usage", "Purchase"])
      message: Usage and purchases need a SkuId. If the provider has only SKU prices, repeat the SkuPriceId
    - name: needs-sku-price-id
      rule: >-
        !isNull(self.SkuPriceId) || ChargeClass == "Correction"
        || !(ChargeCategory in ["Usage", "Purchase"])
      message: Usage and purchases need a SkuPriceId
    - name: needs-consumed-quantity
      rule: '!isNull(self.ConsumedQuantity) || ChargeClass == "Correction" || ChargeCategory != "Usage"'
      message: Usage needs a ConsumedQuantity
    - name: needs-consumed-unit
      rule: '!isNull(self.ConsumedUnit) || ChargeClass == "Correction" || ChargeCategory != "Usage"'
      message: Usage needs a ConsumedUnit
    - name: only-usage-is-consumed
      rule: >-
        !(ChargeCategory in ["Purchase", "Tax", "Credit", "Adjustment"])
        || !(has(self.ConsumedQuantity) || has(self.ConsumedUnit))
      message: ConsumedQuantity and ConsumedUnit must be null unless ChargeCategory is Usage
    - name: tax-has-no-pricing
      rule: >-
        ChargeCategory != "Tax"
        || !(has(self.PricingQuantity) || has(self.PricingUnit) || has(self.PricingCategory)
        || has(self.ListUnitPrice) || has(self.ContractedUnitPrice) || has(self.SkuId) || has(self.SkuPriceId))
      message: >-
        On a tax, PricingQuantity, PricingUnit, PricingCategory, ListUnitPrice, ContractedUnitPrice, SkuId
        and SkuPriceId must all be null
    - name: frequency-is-not-null
      rule: '!isNull(self.ChargeFrequency)'
      message: ChargeFrequency may be left out, but may not be null
    - name: purchase-frequency
      rule: ChargeCategory != "Purchase" || ChargeFrequency != "Usage-Based"
      message: The ChargeFrequency of a purchase must be One-Time or Recurring

    # Costs. The tolerance lets the price, the quantity and the cost each be rounded to nine places.
    - name: list-cost-adds-up
      rule: >-
        ChargeClass == "Correction"
        || math.abs(ListUnitPrice * PricingQuantity - ListCost)
        <= 1e-9 * (1 + math.abs(ListUnitPrice) + math.abs(PricingQuantity))
      message: ListCost must be ListUnitPrice times PricingQuantity. Check that both are for the same PricingUnit
    - name: contracted-cost-adds-up
      rule: >-
        ChargeClass == "Correction"
        || math.abs(ContractedUnitPrice * PricingQuantity - ContractedCost)
        <= 1e-9 * (1 + math.abs(ContractedUnitPrice) + math.abs(PricingQuantity))
      message: ContractedCost must be ContractedUnitPrice times PricingQuantity. Check that neither was rounded
    - name: credit-effective-cost
      rule: ChargeCategory != "Credit" || EffectiveCost == BilledCost
      message: The EffectiveCost of a credit must equal its BilledCost
    - name: credit-list-cost
      rule: ChargeCategory != "Credit" || !isNull(self.ListUnitPrice) || ListCost == BilledCost
      message: The ListCost of a credit with no ListUnitPrice must equal its BilledCost
    - name: credit-contracted-cost
      rule: ChargeCategory != "Credit" || !isNull(self.ContractedUnitPrice) || ContractedCost == BilledCost
      message: The ContractedCost of a credit with no ContractedUnitPrice must equal its BilledCost

    # Commitment discounts.
    - name: commitment-needs-id
      rule: >-
        has(self.CommitmentDiscountId)
        || !(has(self.CommitmentDiscountCategory) || has(self.CommitmentDiscountName)
        || has(self.CommitmentDiscountStatus) || has(self.CommitmentDiscountType)
        || PricingCategory == "Committed")
      message: >-
        The row has no CommitmentDiscountId, so its other CommitmentDiscount columns must be null and its
        PricingCategory cannot be Committed
    - name: commitment-needs-category-and-type
      rule: >-
        !has(self.CommitmentDiscountId)
        || has(self.CommitmentDiscountCategory) && has(self.CommitmentDiscountType)
      message: A row with a CommitmentDiscountId needs a CommitmentDiscountCategory and a CommitmentDiscountType
    - name: commitment-needs-status
      rule: '!has(self.CommitmentDiscountId) || ChargeCategory != "Usage" || has(self.CommitmentDiscountStatus)'
      message: Usage with a CommitmentDiscountId needs a CommitmentDiscountStatus of Used or Unused
    - name: commitment-pricing-category
      rule: '!has(self.CommitmentDiscountId) || !has(self.PricingCategory) || PricingCategory == "Committed"'
      message: The PricingCategory of a row with a CommitmentDiscountId must be Committed
    - name: unused-commitment-is-usage
      rule: CommitmentDiscountStatus != "Unused" || ChargeCategory == "Usage"
      message: The unused part of a commitment must have the ChargeCategory Usage
    - name: commitment-is-the-resource
      rule: >-
        !has(self.CommitmentDiscountId)
        || ChargeCategory != "Purchase" && CommitmentDiscountStatus != "Unused"
        || !isNull(self.ResourceId) && ResourceId == CommitmentDiscountId
      message: On the purchase of a commitment, and on its unused part, ResourceId must be the CommitmentDiscountId
    - name: used-commitment-names-resource
      rule: '!has(self.ResourceId) || CommitmentDiscountStatus != "Used" || ResourceId != CommitmentDiscountId'
      message: Where a commitment is used, ResourceId must be the resource that got the discount, not the commitment
    - name: commitment-is-amortized
      rule: '!has(self.CommitmentDiscountId) || ChargeCategory != "Purchase" || EffectiveCost == 0'
      message: The purchase of a commitment must have an EffectiveCost of 0, as its cost is spread over the usage

    # Resources and regions.
    - name: type-needs-resource
      rule: '!has(self.ResourceType) || has(self.ResourceId)'
      message: ResourceType must be null on a row that has no ResourceId
    - name: resource-needs-type
      rule: '!has(self.ResourceId) || !isNull(self.ResourceType)'
      message: A row with a ResourceId needs a ResourceType
    - name: zone-needs-region
      rule: '!has(self.AvailabilityZone) || has(self.RegionId) && has(self.RegionName)'
      message: An AvailabilityZone lies in a region, so the row needs a RegionId and a RegionName

    # Advice: the SHOULDs, and signs of a broken MUST that one row cannot prove.
    - name: has-description
      action: Observe
      rule: '!isNull(self.ChargeDescription)'
      message: A charge should have a ChargeDescription
    - name: has-frequency
      action: Observe
      rule: has(self.ChargeFrequency) || isNull(self.ChargeFrequency)
      message: Rows should have the ChargeFrequency column
    - name: not-only-spaces
      action: Observe
      rule: >-
        !(BillingAccountId.matches("^ +$") || InvoiceIssuerName.matches("^ +$") || ProviderName.matches("^ +$")
        || PublisherName.matches("^ +$") || ServiceName.matches("^ +$"))
      message: BillingAccountId, InvoiceIssuerName, ProviderName, PublisherName and ServiceName should not be blank
    - name: unit-form
      action: Observe
      rule: >-
        [has(self.PricingUnit) ? PricingUnit : "", has(self.ConsumedUnit) ? ConsumedUnit : ""]
        .all(unit, unit in lists.placeholders || unit.matches(
        "^([0-9]+ )?(b|[A-Z][A-Za-z0-9]*)( [A-Z][A-Za-z0-9]*)*((-|/[0-9]+ )(Year|Month|Day|Hour|Minute|Second)s|/(Year|Month|Day|Hour|Minute|Second))?$"))
      message: PricingUnit and ConsumedUnit should have a form such as GB, GB-Hours, GB/Hour, 1000 Tokens or Units/3 Months
    - name: unit-names
      action: Observe
      rule: >-
        [has(self.PricingUnit) ? PricingUnit : "", has(self.ConsumedUnit) ? ConsumedUnit : ""]
        .all(unit, !unit.matches("(?i)\\b((kilo|mega|giga|tera|peta|exa|[kmgtpe][a-z]bi)?(bit|byte)s?|[kmgtpe]i?bs|[zy]i?b|per|(sec|min|hr|mo|yr|week)s?)\\b")
        && !unit.matches("\\b([KMGTPE]IB|(YEAR|MONTH|DAY|HOUR|MINUTE|SECOND)S?)\\b")
        && !unit.matches("(^| )(Year|Month|Day|Hour|Minute|Second|Unit|Request|Token|Connection|Certificate|Domain|Core)($|/)"))
      message: >-
        In PricingUnit and ConsumedUnit, abbreviate sizes (GB, GiB), spell out times (Hours), count in the
        plural (Requests), and write / for per
    - name: negative-quantity
      action: Observe
      rule: ChargeClass == "Correction" || PricingQuantity >= 0 && ConsumedQuantity >= 0
      message: A quantity is negative. If the row corrects an earlier billing period, set ChargeClass to Correction
    - name: name-repeats-id
      action: Observe
      rule: '!has(self.ResourceName) || !has(self.ResourceId) || ResourceName != ResourceId'
      message: ResourceName repeats the ResourceId. If nobody named the resource, send null
    - name: region-id-and-name
      action: Observe
      rule: has(self.RegionId) == has(self.RegionName)
      message: A charge in a region needs both a RegionId and a RegionName
    - name: sub-account-name-needs-id
      action: Observe
      rule: '!has(self.SubAccountName) || has(self.SubAccountId)'
      message: The row has a SubAccountName, so it should have a SubAccountId

  # Providers deliver at least daily, in bursts, so nothing here looks at less than a day.
  monitors:
    - {name: export-arrives, freshness: {within: 36h}}
    - {name: daily-rows, volume: {window: 24h, change: 0.5}}
    # EffectiveCost spreads a prepayment over its term, where BilledCost would jump.
    - {name: daily-cost, sum: {field: EffectiveCost, window: 24h, change: 0.5}, per: owner}
    - {name: usual-cost, outlier: {field: EffectiveCost, factor: 100}, per: owner}
    # FOCUS gives a row no id. If your pipeline adds one, such as x_RowId, declare it and use that.
    - name: sent-once
      unique:
        window: 24h
        fields: [BillingAccountId, SubAccountId, ChargePeriodStart, ChargePeriodEnd, ChargeCategory,
          ChargeDescription, RegionId, AvailabilityZone, ResourceId, SkuPriceId, CommitmentDiscountId,
          PricingQuantity, BilledCost]

kind: RuleTest
rules: ../rules/billing.yaml
tests:
  - name: a charge belongs to its team
    value: &charge
      Id: 9007199254740993
      Cost: 12.50
      Currency: USD
      Start: 2024-09-01T00:00:00Z
      Tags: {team: search}
    expect: valid
    owner: search

  - name: a refund is not a charge
    value: {<<: *charge, Cost: -3}
    expect:
      - {check: Cost, reason: expression, owner: search}

  - name: September's export has one bad row
    file: september.csv
    expect: valid
    except:
      3: [Currency, End]

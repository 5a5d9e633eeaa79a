version: 1
accept:
  - {check: SubnetExhausted, reason: A larger one is on order., until: 2999-01-01}
  - {check: OVNLinkDown, reason: This entry matches nothing.}

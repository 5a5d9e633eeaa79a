quorum='props: (.props // {} | {"DrbdOptions/Resource/quorum"})'
replica='{name, node_name, flags, state, create_timestamp,
  effective_props: (.effective_props // {} | {"DrbdOptions/SkipDisk"}),
  layer_object: (.layer_object | {type, drbd: (.drbd | {connections, promotion_score, flags})}),
  volumes: (.volumes // [] | map({storage_pool_name, state}))}'
list() { timeout -k 1 "$seconds" linstor -m --output-version v1 --timeout "$seconds" "$noun" list; }
only() {
  list | jq -c "if (.[0] | type) == \"array\" then map(map($1)) else map({ret_code}) end"
  set -- "${PIPESTATUS[@]}"
  case $1 in 0 | 141) return "$2" ;; *) return "$1" ;; esac
}
echo "@@ ready 0"
while read -r -t 150 -n 100 serial seconds noun; do
  case $serial in '' | *[!0-9]*) exit 64 ;; esac
  case $seconds in [1-9] | [1-9][0-9]) ;; *) exit 64 ;; esac
  case $noun in
    node | storage-pool) list ;;
    resource) only "$replica" ;;
    resource-definition) only "{name, resource_group_name, flags, $quorum}" ;;
    resource-group) only "{name, select_filter: (.select_filter | {place_count}), $quorum}" ;;
    *) exit 64 ;;
  esac </dev/null 2>/dev/null
  echo "@@ $serial $?"
done

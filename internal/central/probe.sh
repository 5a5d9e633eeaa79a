run=${OVN_RUNDIR:-/var/run/ovn}
northd() { ovn-appctl -T "$seconds" -t ovn-northd "$1"; }
server() { ovn-appctl -T "$seconds" -t "$run/ovn${target}_db.ctl" "$1" "$schema"; }
select_rows() {
  ovsdb-client --timeout="$seconds" query "unix:$run/ovn${target}_db.sock" \
    "[\"$1\",{\"op\":\"select\",\"table\":\"$2\",\"where\":[$3],\"columns\":[$4]}]"
}
echo "@@ ready 0"
while read -r -t 60 -n 100 serial seconds target query; do
  case $serial in '' | *[!0-9]*) exit 64 ;; esac
  case $seconds in [1-9] | [1-9][0-9]) ;; *) exit 64 ;; esac
  case $target in
    nb) schema=OVN_Northbound ;;
    sb) schema=OVN_Southbound ;;
    northd) ;;
    *) exit 64 ;;
  esac
  case $target/$query in
    [ns]b/status) server cluster/status ;;
    [ns]b/storage) server ovsdb-server/get-db-storage-status ;;
    northd/status) northd status ;;
    northd/nb) northd nb-connection-status ;;
    northd/sb) northd sb-connection-status ;;
    [ns]b/member) select_rows _Server Database "[\"name\",\"==\",\"$schema\"]" '"connected","leader","cid"' ;;
    nb/unseen) select_rows "$schema" Logical_Switch_Port '["up","==",["set",[]]]' '"name"' ;;
    nb/ports) select_rows "$schema" Logical_Switch_Port '' '"name"' ;;
    sb/bindings) select_rows "$schema" Port_Binding '' '"logical_port"' ;;
    sb/chassis) select_rows "$schema" Chassis '' '"name","hostname","external_ids"' ;;
    *) exit 64 ;;
  esac </dev/null 2>&1
  echo "@@ $serial $?"
done

run=${OVN_RUNDIR:-/var/run/ovn}
echo "@@ ready 0"
while read -r -t 60 -n 100 serial seconds db query; do
  case $serial in '' | *[!0-9]*) exit 64 ;; esac
  case $seconds in [1-9] | [1-9][0-9]) ;; *) exit 64 ;; esac
  case $db in
    nb) schema=OVN_Northbound ;;
    sb) schema=OVN_Southbound ;;
    *) exit 64 ;;
  esac
  case $query in
    status) command=cluster/status ;;
    storage) command=ovsdb-server/get-db-storage-status ;;
    *) exit 64 ;;
  esac
  ovn-appctl -T "$seconds" -t "$run/ovn${db}_db.ctl" "$command" "$schema" </dev/null 2>&1
  echo "@@ $serial $?"
done

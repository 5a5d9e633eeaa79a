apiVersion: v2
name: cozystack-exporter
description: A read-only Prometheus exporter that finds what is silently wrong in a Cozystack cluster
type: application
version: 0.3.0
appVersion: 0.3.0

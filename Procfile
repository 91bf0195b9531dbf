web: hearth api
gateway: hearth gateway
fanout: hearth fanout

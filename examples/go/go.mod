module recsys.invalid/shop

go 1.24

require recsys.invalid/recsys v0.0.0

replace recsys.invalid/recsys => ../../bindings/go

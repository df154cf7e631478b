module recsys.invalid/recsys

go 1.24

module github.com/volley-hpc/volley

go 1.26

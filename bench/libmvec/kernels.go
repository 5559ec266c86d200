package main

import (
	"github.com/volley-hpc/volley"
	"github.com/volley-hpc/volley/vmath"
)

//go:generate go tool volley gen

//volley:kernel types=float32,float64
func exp[T vmath.Float](it volley.Item, in, out []T) { out[it.X] = vmath.Exp(in[it.X]) }

//volley:kernel types=float32,float64
func log[T vmath.Float](it volley.Item, in, out []T) { out[it.X] = vmath.Log(in[it.X]) }

//volley:kernel types=float32,float64
func sin[T vmath.Float](it volley.Item, in, out []T) { out[it.X] = vmath.Sin(in[it.X]) }

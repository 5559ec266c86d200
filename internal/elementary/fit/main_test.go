package main

import (
	"bytes"
	"os"
	"testing"
)

func TestCoefficientsAreCurrent(t *testing.T) {
	if testing.Short() {
		t.Skip("fitting takes seconds")
	}
	want, err := generate()
	if err != nil {
		t.Fatal(err)
	}
	if got, err := os.ReadFile("../coefficients.go"); err != nil || !bytes.Equal(got, want) {
		t.Errorf("coefficients.go is out of date (error: %v); run go generate ./internal/elementary", err)
	}
}

//go:build !linux

package netbench

import (
	"context"

	"github.com/volley-hpc/volley/pgas"
)

func openGate(_ context.Context, team *pgas.Team) (gate, error) { return &barrierGate{team: team}, nil }

func adviseHugePages([]byte) {}

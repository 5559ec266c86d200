package pgas_test

import (
	"context"
	"fmt"
	"log"

	"github.com/volley-hpc/volley/pgas"
)

func ExampleTeam_Topology() {
	ctx := context.Background()
	world, err := pgas.Join(ctx)
	if err != nil {
		log.Fatal(err)
	}
	top := world.Topology()
	mySite, err := world.Split(ctx, top.Site[world.Rank()], 0)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println("sites:", len(top.SiteNames), "ranks in mine:", mySite.Size())
	if err := world.Close(); err != nil {
		log.Fatal(err)
	}
	// Output: sites: 1 ranks in mine: 1
}

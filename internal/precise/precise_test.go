package precise_test

import (
	"math"
	"math/big"
	"testing"

	"github.com/volley-hpc/volley/internal/precise"
)

// The values are from mpmath, to 50 digits.
func TestKnownValues(t *testing.T) {
	for _, c := range []struct {
		f    func(precise.Float) precise.Float
		x    float64
		want string
	}{
		{precise.Exp, -700.5, "5.9801961186397912064121073304951000479807728926414e-305"},
		{precise.Expm1, 0x1p-40, "0.000000000000909494701773341828221315701723499792085211988333"},
		{precise.Log, 10, "2.3025850929940456840179914546843642076011014886288"},
		{precise.Log1p, -0.125, "-0.1335313926245226231463436209313499745894156734989"},
		{precise.Sin, 0x1p1023, "0.56312777985088401345294340794446834771038549073613"},
		{precise.Cos, 11, "0.0044256979880507857483550247239415732257273590001023"},
		{precise.Atan, -7, "-1.4288992721907326964184700745371983590908029409591"},
		{precise.Asin, 0.875, "1.0654358165107393122600068176523294975941972334939"},
		{precise.Acos, -1, "3.1415926535897932384626433832795028841971693993751"},
		{precise.Erf, 0.5, "0.52049987781304653768274665389196452873645157575796"},
		{precise.Erfc, 6, "2.1519736712498913116593350399187384630477514061689e-17"},
		{precise.Erfc, 6.125, "4.6332221552992657770013341280629024441645432738965e-18"},
	} {
		want, _ := new(big.Float).SetPrec(200).SetString(c.want)
		if got := c.f(precise.Of(c.x)); math.Abs(precise.Round(precise.Div(precise.Sub(got, want), want))) > 1e-48 {
			t.Errorf("at %v: got %.50g, want %s", c.x, got, c.want)
		}
	}
}

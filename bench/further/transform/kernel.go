package transform

type vec4 struct{ X, Y, Z, W float32 }

// transform multiplies each point by a matrix that is stored row by row.
//
//weft:kernel Transform fast
func transform(dst, src []vec4, m *[16]float32) {
	//weft:lanes
	for i, p := range src {
		dst[i] = vec4{
			m[0]*p.X + m[1]*p.Y + m[2]*p.Z + m[3]*p.W,
			m[4]*p.X + m[5]*p.Y + m[6]*p.Z + m[7]*p.W,
			m[8]*p.X + m[9]*p.Y + m[10]*p.Z + m[11]*p.W,
			m[12]*p.X + m[13]*p.Y + m[14]*p.Z + m[15]*p.W,
		}
	}
}

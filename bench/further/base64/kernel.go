package base64

const alphabet = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"

// encode writes four letters to dst for each whole group of three bytes in src.
//
//weft:kernel Encode
func encode(dst, src []byte) {
	//weft:lanes
	for i := range len(src) / 3 {
		group := uint32(src[3*i])<<16 | uint32(src[3*i+1])<<8 | uint32(src[3*i+2])
		dst[4*i] = alphabet[group>>18]
		dst[4*i+1] = alphabet[group>>12&63]
		dst[4*i+2] = alphabet[group>>6&63]
		dst[4*i+3] = alphabet[group&63]
	}
}

// Mountains at dusk, mirrored in a lake: ridges of noise, one behind another, under lit clouds.

float hash(ivec2 cell) {
    uint h = uint(cell.x) * 0x2c1b3c6du ^ uint(cell.y) * 0x297a2d39u;
    h = (h ^ h >> 15) * 0x85ebca6bu;
    return float((h ^ h >> 13) & 0xffffu) / 65536.0;
}

float noise(vec2 p) {
    ivec2 cell = ivec2(floor(p));
    vec2 f = smoothstep(0.0, 1.0, fract(p));
    return mix(mix(hash(cell), hash(cell + ivec2(1, 0)), f.x),
               mix(hash(cell + ivec2(0, 1)), hash(cell + 1), f.x), f.y);
}

float fractal(vec2 p, int octaves) {
    float sum = 0.0, weight = 0.5;
    for (int i = 0; i < octaves; i++) {
        sum += weight * noise(p);
        p = mat2(1.7, 1.1, -1.1, 1.7) * p + 5.0;
        weight *= 0.5;
    }
    return sum;
}

const vec2 sun = vec2(0.42, 0.4);

vec3 sky(vec2 p) {
    float away = distance(p, sun);
    vec3 colour = mix(vec3(1.0, 0.42, 0.16), vec3(0.02, 0.05, 0.2), smoothstep(0.0, 1.0, pow(p.y, 0.6) + 0.1 * away));
    colour += vec3(1.0, 0.5, 0.2) * (0.9 * exp(-5.0 * away) + 3.0 * smoothstep(0.062, 0.055, away));

    vec2 overhead = vec2(p.x, 1.0) / (p.y + 0.12) * vec2(1.3, 3.2) + vec2(0.15 * iTime, 0.0);
    float cloud = fractal(overhead, 6), lit = cloud - fractal(overhead + 0.3 * normalize(sun - p) * vec2(1, -1), 3);
    vec3 tint = mix(vec3(0.13, 0.06, 0.15), vec3(1.4, 0.5, 0.25), clamp(2.5 * lit + 1.1 * exp(-1.8 * away), 0.0, 1.0));
    return mix(colour, tint, 0.85 * smoothstep(0.48, 0.72, cloud) * smoothstep(0.1, 0.5, p.y));
}

vec3 land(vec2 p, float pixel) {
    vec3 colour = sky(p), haze = mix(vec3(0.3, 0.13, 0.24), vec3(1.1, 0.42, 0.16), exp(-1.7 * abs(p.x - sun.x)));
    for (int i = 0; i < 5; i++) {
        float near = float(i + 1) / 5.0, x = p.x * (2.4 - near) + 0.05 * iTime * near;
        float valley = 0.55 + 0.5 * near * abs(p.x - 0.3);
        float top = (1.08 - 0.55 * near) * valley * fractal(vec2(x, 7.3 * float(i)), 7) - 0.19 * near * near;
        float mist = exp(-3.6 * near + 0.5) * (0.65 + 0.7 * smoothstep(top, top - 0.25, p.y));
        colour = mix(colour, mix(vec3(0.002, 0.004, 0.014), haze, mist), smoothstep(pixel, -pixel, p.y - top));
    }
    return colour;
}

void mainImage(out vec4 fragColor, in vec2 fragCoord) {
    vec2 p = (2.0 * fragCoord - iResolution.xy) / iResolution.y * 0.75 + vec2(0.0, 0.2);
    vec3 water = vec3(1.0);
    if (p.y < 0.0) {
        vec2 surface = vec2(2.0 * p.x, 9.0) / (0.12 - p.y);
        float ripple = fractal(surface + vec2(0.0, iTime), 3) - 0.44;
        p = vec2(p.x + 0.25 * ripple * p.y, abs(p.y * (1.0 + 0.45 * ripple)));
        water = mix(vec3(0.75, 0.75, 0.85), vec3(0.25, 0.36, 0.5), min(1.8 * p.y, 1.0));
    }
    vec3 colour = water * land(p, 1.5 / iResolution.y);
    fragColor = vec4(pow(1.0 - exp(-1.7 * colour), vec3(1.0 / 2.2)), 1.0);
}

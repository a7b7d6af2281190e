// A golden gyroid, cut to a ball around a blue light, and found by marching along each ray.

mat2 rotation(float angle) { return mat2(cos(angle), sin(angle), -sin(angle), cos(angle)); }

float surface(vec3 p) {
    p.xz *= rotation(0.4 * iTime);
    p.xy *= rotation(0.5);
    float sheet = abs(dot(sin(7.0 * p), cos(7.0 * p.yzx))) / 10.0 - 0.02, shell = abs(length(p) - 0.9) - 0.09;
    float rounding = max(0.03 - abs(sheet - shell), 0.0);
    return max(sheet, shell) + rounding * rounding / 0.12;
}

vec3 normalAt(vec3 p) {
    const vec2 e = vec2(0.001, 0.0);
    return normalize(vec3(surface(p + e.xyy), surface(p + e.yxy), surface(p + e.yyx)) - surface(p));
}

vec3 look(vec2 p) {
    vec3 eye = vec3(0, 0, 3.2), ray = normalize(vec3(p, -2.7)), glow = vec3(0.1, 0.45, 1.0);
    float nearest = -dot(eye, ray), miss = length(eye + nearest * ray);
    vec3 behind = vec3(0.004, 0.006, 0.015) + glow * 0.05 / (0.004 + miss * miss * (1.0 + 2.0 * miss));
    if (miss > 1.0) return behind;

    float chord = sqrt(1.0 - miss * miss), along = nearest - chord;
    for (int i = 0; i < 80; i++) {
        float gap = surface(eye + along * ray);
        if (gap < 0.0005) break;
        if ((along += gap) > nearest + chord) return behind;
    }
    vec3 at = eye + along * ray, normal = normalAt(at), lamp = normalize(vec3(-0.5, 0.7, 0.6));
    float outside = smoothstep(0.8, 1.0, length(at)) * smoothstep(-0.6, 0.4, dot(normalize(at), lamp));
    float gleam = pow(max(dot(reflect(ray, normal), lamp), 0.0), 24.0);
    vec3 gold = vec3(1.0, 0.55, 0.16) * (0.05 + max(dot(normal, lamp), 0.0)) + 2.0 * gleam * vec3(1.0, 0.85, 0.6);
    return gold * (0.04 + outside) + glow * 0.45 * pow(max(0.35 - dot(normal, normalize(at)), 0.0), 2.0);
}

void mainImage(out vec4 fragColor, in vec2 fragCoord) {
    vec3 sum = vec3(0);
    for (float offset = -0.5; offset < 1.0; offset++) {
        sum += 1.0 - exp(-1.5 * look((2.0 * fragCoord + offset - iResolution.xy) / iResolution.y));
    }
    fragColor = vec4(pow(sum / 2.0, vec3(1.0 / 2.2)), 1.0);
}

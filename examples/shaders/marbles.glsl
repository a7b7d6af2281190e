// Polished marbles on a chequered floor, traced through several bounces, with four rays to a pixel.

struct Ball {
    vec3 centre, colour;
    float radius, shine;
};

struct Hit {
    float distance, shine;
    vec3 normal, colour;
};

const int count = 7;
const float far = 60.0;
const vec3 light = normalize(vec3(-0.6, 0.75, 0.45));

Ball balls[count];

void arrange() {
    balls[0] = Ball(vec3(0, 1, 0), vec3(0.95, 0.85, 0.7), 1.0, 0.85);
    for (int i = 1; i < count; i++) {
        float turn = float(i) / float(count - 1), angle = radians(360.0) * turn + 0.5 * iTime;
        vec3 colour = 0.5 + 0.48 * cos(radians(360.0) * (turn + vec3(0.0, 0.33, 0.67)));
        balls[i] = Ball(vec3(2.1 * cos(angle), 0.5, 2.1 * sin(angle)), colour * colour, 0.5, 0.05);
    }
}

bool trace(vec3 from, vec3 ray, out Hit hit) {
    hit.distance = far;
    if (ray.y < 0.0 && from.y < -far * ray.y) {
        float along = -from.y / ray.y;
        vec2 square = floor(from.xz + along * ray.xz);
        hit = Hit(along, 0.08, vec3(0, 1, 0), vec3(mod(square.x + square.y, 2.0) < 0.5 ? 0.62 : 0.2));
    }
    for (int i = 0; i < count; i++) {
        vec3 offset = balls[i].centre - from;
        float nearest = dot(offset, ray), inside = balls[i].radius * balls[i].radius - dot(offset, offset) + nearest * nearest;
        if (inside < 0.0 || nearest < 0.0) continue;
        float along = nearest - sqrt(inside);
        if (along < hit.distance) hit = Hit(along, balls[i].shine, (along * ray - offset) / balls[i].radius, balls[i].colour);
    }
    return hit.distance < far;
}

// shade returns how much of the sun, and of the sky, reaches a point.
vec2 shade(vec3 p, vec3 normal) {
    vec2 open = vec2(max(dot(normal, light), 0.0), 0.6 + 0.4 * normal.y);
    for (int i = 0; i < count; i++) {
        vec3 offset = balls[i].centre - p;
        float along = dot(offset, light), away = length(offset);
        if (along > 0.0) open.x *= smoothstep(-0.08, 0.08, (length(offset - along * light) - balls[i].radius) / along);
        open.y *= 1.0 - max(dot(normal, offset), 0.0) * pow(balls[i].radius / away, 2.0) / away;
    }
    return open;
}

vec3 sky(vec3 ray) {
    return mix(vec3(0.85, 0.8, 0.78), vec3(0.15, 0.32, 0.7), sqrt(max(ray.y, 0.0))) + 30.0 * pow(max(dot(ray, light), 0.0), 300.0);
}

vec3 follow(vec3 from, vec3 ray) {
    vec3 colour = vec3(0), carried = vec3(1);
    for (int bounce = 0; bounce < 4; bounce++) {
        Hit hit;
        if (!trace(from, ray, hit)) return colour + carried * sky(ray);
        from += hit.distance * ray + 0.002 * hit.normal;
        float mirrored = mix(hit.shine, 1.0, pow(max(1.0 + dot(ray, hit.normal), 0.0), 5.0));
        float clear = exp(-0.002 * hit.distance * hit.distance);
        vec2 open = shade(from, hit.normal);
        vec3 matt = (1.0 - mirrored) * hit.colour * (open.x * vec3(1.5, 1.3, 1.0) + open.y * vec3(0.3, 0.38, 0.55));
        colour += carried * mix(sky(ray), matt, clear);
        carried *= clear * mirrored * mix(vec3(1), hit.colour, hit.shine);
        ray = reflect(ray, hit.normal);
    }
    return colour;
}

void mainImage(out vec4 fragColor, in vec2 fragCoord) {
    arrange();
    vec3 eye = vec3(1.2, 2.3, 6.0), ahead = normalize(vec3(0, 0.55, 0) - eye), right = normalize(cross(ahead, vec3(0, 1, 0)));
    mat3 camera = mat3(right, cross(right, ahead), ahead);
    vec3 sum = vec3(0);
    for (int i = 0; i < 4; i++) {
        vec2 p = (2.0 * fragCoord + vec2(i & 1, i >> 1) - 0.5 - iResolution.xy) / iResolution.y;
        sum += 1.0 - exp(-1.4 * follow(eye, camera * normalize(vec3(p, 2.9))));
    }
    fragColor = vec4(pow(sum / 4.0, vec3(1.0 / 2.2)), 1.0);
}

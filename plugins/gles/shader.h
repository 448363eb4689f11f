#pragma once

namespace gles {

// SCALE. ES has no buffers of bytes or halves, so each invocation makes one 32-bit word of the
// output. Positions are kept as fractions of whole numbers, so no tie depends on rounding.
// The caller defines BITS, TYPE_<type> and POLICY_<policy> first.
inline constexpr const char* kScaleShader = R"(
layout(local_size_x = 64) in;
layout(std430, binding = 0) readonly buffer Source { uint source[]; };
layout(std430, binding = 1) writeonly buffer Target { uint target[]; };

// Planes are taken as images of one channel, which leaves one layout.
layout(location = 0) uniform int channels;
layout(location = 1) uniform int elements;
layout(location = 2) uniform ivec2 source_size;
layout(location = 3) uniform ivec2 target_size;
// Output pixel p lies at (p * pitch + origin) / unit in the source.
layout(location = 4) uniform ivec2 pitch;
layout(location = 5) uniform ivec2 origin;
layout(location = 6) uniform ivec2 unit;
layout(location = 7) uniform bool constant_border;
layout(location = 8) uniform float border_value;

const int PER_WORD = 32 / BITS;

// A quantised output has the input's scale, so stored values are interpolated as they are.
float load(int element) {
  uint word = source[element / PER_WORD];
  int part = element % PER_WORD;
#if defined(TYPE_f32)
  return uintBitsToFloat(word);
#elif defined(TYPE_f16)
  return unpackHalf2x16(word)[part];
#elif defined(TYPE_u8)
  return float(bitfieldExtract(word, part * BITS, BITS));
#else
  return float(bitfieldExtract(int(word), part * BITS, BITS));
#endif
}

uint encode(float value) {
#if defined(TYPE_f32)
  return floatBitsToUint(value);
#elif defined(TYPE_f16)
  return packHalf2x16(vec2(value, 0.0));
#else
  return uint(int(floor(value + 0.5)));
#endif
}

float pixel(int first, ivec2 at) {
  ivec2 inside = clamp(at, ivec2(0), source_size - 1);
  float value = load(first + (inside.y * source_size.x + inside.x) * channels);
  return constant_border && inside != at ? border_value : value;
}

float sampled(int first, ivec2 position) {
#if defined(POLICY_nearest)
  return pixel(first, min(position / unit, source_size - 1));
#elif defined(POLICY_bilinear)
  ivec2 low = (position + unit) / unit - 1;  // Division is defined only for what is not negative.
  vec2 weight = vec2(position - low * unit) / vec2(unit);
  return mix(mix(pixel(first, low), pixel(first, low + ivec2(1, 0)), weight.x),
             mix(pixel(first, low + ivec2(0, 1)), pixel(first, low + 1), weight.x), weight.y);
#else
  ivec2 end = position + pitch;
  float sum = 0.0;
  for (int y = position.y / unit.y; y * unit.y < end.y; ++y) {
    for (int x = position.x / unit.x; x * unit.x < end.x; ++x) {
      ivec2 at = ivec2(x, y);
      vec2 share = vec2(min(end, (at + 1) * unit) - max(position, at * unit)) / vec2(pitch);
      sum += share.x * share.y * pixel(first, at);
    }
  }
  return sum;
#endif
}

void main() {
  uint row_length = gl_NumWorkGroups.x * gl_WorkGroupSize.x;
  int index = int(gl_GlobalInvocationID.y * row_length + gl_GlobalInvocationID.x);
  if (index * PER_WORD >= elements) return;
  uint word = 0u;
  for (int part = 0; part < PER_WORD; ++part) {
    int element = min(index * PER_WORD + part, elements - 1);
    int row = element / channels / target_size.x;
    ivec2 at = ivec2(element / channels % target_size.x, row % target_size.y);
    int first = row / target_size.y * source_size.x * source_size.y * channels + element % channels;
    word = bitfieldInsert(word, encode(sampled(first, at * pitch + origin)), part * BITS, BITS);
  }
  target[index] = word;
}
)";

}  // namespace gles

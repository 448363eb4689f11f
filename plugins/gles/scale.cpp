// SCALE as an OpenGL ES 3.1 compute shader: an example of a library with memory and a clock of its
// own, whose `run` returns before the work is done.
#include <algorithm>
#include <array>
#include <cstring>

#include "context.h"
#include "opvet/fixture.h"
#include "shader.h"

namespace {

using opvet::plugin::Call;
using opvet::plugin::decline_unless;

// Of GL_EXT_disjoint_timer_query.
constexpr GLenum kTimeElapsed = 0x88BF;
constexpr GLenum kClockDisturbed = 0x8FBB;

constexpr size_t kGroupSize = 64;
constexpr size_t kMostGroupsInRow = 65535;

// Output pixel p lies at (p * pitch + origin) / unit in the source.
struct Axis {
  Axis(const Call& call, int source, int target) : source_size(source), target_size(target) {
    decline_unless(int64_t{source + 1} * (target + 1) < 1 << 30, "positions would overflow");
    const int gaps = call.flag("align_corners") && target > 1 ? 1 : 0;
    pitch = 2 * (source - gaps);
    unit = 2 * (target - gaps);
    const bool centred = call.word("sampling") == "centre";
    if (call.word("policy") == "bilinear" && centred) origin = (pitch - unit) / 2;
    if (call.word("policy") == "nearest" && centred) origin = pitch / 2;
    if (call.word("policy") == "nearest" && call.flag("align_corners")) origin = unit / 2;
  }

  int source_size;
  int target_size;
  int pitch = 0;
  int origin = 0;
  int unit = 0;
};

size_t words_of(const opvet::plugin::Tensor& tensor) { return (tensor.bytes() + 3) / 4; }

class Scale : public opvet::plugin::Fixture {
 public:
  static Description describe() {
    gles::open_context();
    return {.name = "gles",
            .device = gles::driver_text(GL_RENDERER),
            .emulated = gles::is_software(),
            .rounding = "strict"};
  }

  void setup(const Call& call) {
    decline_unless(call.is("SCALE"), "it has only SCALE");
    const Tensor input = call.input();
    const Tensor output = call.output();
    GLint64 largest = 0;
    glGetInteger64v(GL_MAX_SHADER_STORAGE_BLOCK_SIZE, &largest);
    decline_unless(4 * std::max(words_of(input), words_of(output)) <= static_cast<size_t>(largest),
                   "an image is larger than the driver's buffers");
    const Axis x(call, input.width(), output.width());
    const Axis y(call, input.height(), output.height());
    pairs_ = {{{x.source_size, y.source_size},
               {x.target_size, y.target_size},
               {x.pitch, y.pitch},
               {x.origin, y.origin},
               {x.unit, y.unit}}};
    program_ = gles::compute_program("#version 310 es\n#define BITS " +
                                     std::to_string(input.raw().dl.dtype.bits) + "\n#define TYPE_" +
                                     input.type() + "\n#define POLICY_" +
                                     std::string(call.word("policy")) + gles::kScaleShader);

    glGenBuffers(2, buffers_.data());
    for (const int i : {0, 1}) {
      glBindBuffer(GL_SHADER_STORAGE_BUFFER, buffers_[i]);
      glBufferData(GL_SHADER_STORAGE_BUFFER, 4 * words_of(i == 0 ? input : output), nullptr,
                   GL_DYNAMIC_COPY);
    }
    // llvmpipe offers the clock, which does not run while it computes.
    static const bool has_clock =
        gles::driver_says(GL_EXTENSIONS, "GL_EXT_disjoint_timer_query") && !gles::is_software();
    if (has_clock) glGenQueries(1, &clock_);
    gles::check_errors("making buffers");
  }

  void upload(const Call& call) {
    glBindBuffer(GL_SHADER_STORAGE_BUFFER, buffers_[0]);
    glBufferSubData(GL_SHADER_STORAGE_BUFFER, 0, call.input().bytes(), call.input().data());
  }

  // Another kernel may have used the same program since the last run, so all is set anew.
  void run(const Call& call) {
    const Tensor output = call.output();
    glUseProgram(program_);
    for (const int i : {0, 1}) glBindBufferBase(GL_SHADER_STORAGE_BUFFER, i, buffers_[i]);
    glUniform1i(0, output.nchw() ? 1 : output.channels());
    glUniform1i(1, static_cast<GLint>(output.elements()));
    for (size_t i = 0; i < pairs_.size(); ++i) glUniform2iv(2 + i, 1, pairs_[i].data());
    glUniform1i(7, call.word("border") == "constant");
    glUniform1f(8, static_cast<float>(call.number("border_value")));

    const size_t groups = (words_of(output) + kGroupSize - 1) / kGroupSize;
    if (clock_ != 0) glBeginQuery(kTimeElapsed, clock_);
    glDispatchCompute(std::min(groups, kMostGroupsInRow),
                      (groups + kMostGroupsInRow - 1) / kMostGroupsInRow, 1);
    if (clock_ != 0) glEndQuery(kTimeElapsed);
  }

  static void sync() {
    glFinish();
    gles::check_errors("running");
  }

  int64_t device_nanoseconds() const {
    if (clock_ == 0) return -1;
    GLuint time = 0;
    glGetQueryObjectuiv(clock_, GL_QUERY_RESULT, &time);
    GLint disturbed = 0;
    glGetIntegerv(kClockDisturbed, &disturbed);
    return disturbed != 0 ? -1 : int64_t{time};
  }

  void download(const Call& call) {
    const Tensor output = call.output();
    if (output.bytes() == 0) return;
    glMemoryBarrier(GL_BUFFER_UPDATE_BARRIER_BIT);
    glBindBuffer(GL_SHADER_STORAGE_BUFFER, buffers_[1]);
    const void* result =
        glMapBufferRange(GL_SHADER_STORAGE_BUFFER, 0, output.bytes(), GL_MAP_READ_BIT);
    gles::check_errors("reading the result");
    std::memcpy(output.data(), result, output.bytes());
    glUnmapBuffer(GL_SHADER_STORAGE_BUFFER);
  }

  void teardown() {
    glDeleteBuffers(2, buffers_.data());
    glDeleteQueries(1, &clock_);
  }

 private:
  GLuint program_ = 0;
  GLuint clock_ = 0;
  std::array<GLuint, 2> buffers_{};
  std::array<std::array<GLint, 2>, 5> pairs_{};  // The shader's uniforms from location 2 on.
};

}  // namespace

OPVET_PLUGIN(Scale)

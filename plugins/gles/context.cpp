#include "context.h"

#include <EGL/egl.h>
#include <EGL/eglext.h>

#include <array>
#include <map>
#include <stdexcept>

namespace gles {

void open_context() {
#ifdef __ANDROID__
  EGLDisplay display = eglGetDisplay(EGL_DEFAULT_DISPLAY);
#else
  EGLDisplay display = eglGetPlatformDisplay(EGL_PLATFORM_SURFACELESS_MESA, nullptr, nullptr);
#endif
  constexpr std::array kVersion{EGL_CONTEXT_MAJOR_VERSION, 3, EGL_CONTEXT_MINOR_VERSION, 1,
                                EGL_NONE};
  EGLContext context = EGL_NO_CONTEXT;
  if (eglInitialize(display, nullptr, nullptr) == EGL_TRUE) {
    context = eglCreateContext(display, EGL_NO_CONFIG_KHR, EGL_NO_CONTEXT, kVersion.data());
  }
  if (context == EGL_NO_CONTEXT ||
      eglMakeCurrent(display, EGL_NO_SURFACE, EGL_NO_SURFACE, context) != EGL_TRUE) {
    throw std::runtime_error("no OpenGL ES 3.1 context without a window, EGL error " +
                             std::to_string(eglGetError()));
  }
}

std::string driver_text(GLenum name) { return reinterpret_cast<const char*>(glGetString(name)); }

bool driver_says(GLenum name, const char* text) {
  return driver_text(name).find(text) != std::string::npos;
}

bool is_software() {
  return driver_says(GL_RENDERER, "pipe") || driver_says(GL_RENDERER, "SwiftShader");
}

GLuint compute_program(const std::string& source) {
  static std::map<std::string, GLuint> programs;
  if (const auto found = programs.find(source); found != programs.end()) return found->second;
  const char* text = source.c_str();
  const GLuint program = glCreateShaderProgramv(GL_COMPUTE_SHADER, 1, &text);
  GLint linked = GL_FALSE;
  glGetProgramiv(program, GL_LINK_STATUS, &linked);
  if (linked != GL_TRUE) {
    std::array<char, 1000> log{};
    glGetProgramInfoLog(program, log.size(), nullptr, log.data());
    glDeleteProgram(program);
    throw std::runtime_error(std::string("the shader does not compile: ") + log.data());
  }
  return programs[source] = program;
}

void check_errors(const char* doing) {
  if (const GLenum error = glGetError(); error != GL_NO_ERROR) {
    throw std::runtime_error("OpenGL error " + std::to_string(error) + " while " + doing);
  }
}

}  // namespace gles

#pragma once

#include <GLES3/gl31.h>

#include <string>

// The little of OpenGL ES that a compute shader needs. Failures throw std::runtime_error.
namespace gles {

// Makes an ES 3.1 context without a window current on this thread, for the life of the process.
void open_context();

// What the driver says of itself: GL_RENDERER, GL_VERSION, GL_EXTENSIONS.
std::string driver_text(GLenum name);
bool driver_says(GLenum name, const char* text);

// Whether the driver computes on the CPU.
bool is_software();

// Compiles each source once.
GLuint compute_program(const std::string& source);

void check_errors(const char* doing);

}  // namespace gles

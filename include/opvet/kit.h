// All of opvet's GoogleTest kit (C++17). See docs/kit.md.
#pragma once

#include "opvet/conv_2d_tester.h"
#include "opvet/op_tester.h"
#include "opvet/single_op_model_builder.h"
#include "opvet/stable_delegate_environment.h"

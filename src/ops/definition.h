#pragma once

// All that an operator's file needs.
#include <cmath>

#include "graph/error.h"
#include "ops/core/draw_shapes.h"
#include "ops/core/evaluation.h"
#include "ops/core/node_builder.h"
#include "ops/core/operator.h"

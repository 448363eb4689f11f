#pragma once

#include "ops/core/draw.h"

// Sizes and shapes that mix tiny ones with those around vector and tile widths, and long axes.
namespace opvet {

// A count of channels, rows or columns. One paired choice.
int draw_size(Draw& draw);
// The same, or at times the length of a very deep sum or a very wide row.
int draw_depth(Draw& draw);
// A height or width.
int draw_extent(Draw& draw);

// One paired choice each.
int draw_rank(Draw& draw, int least, int greatest);
Shape draw_shape(Draw& draw, int rank);
// May also turn axes of `other` to 1, or drop its leading ones.
Shape draw_broadcasting_shape(Draw& draw, Value& other);

// Batch, height, width and channels. Five paired choices.
Shape draw_image(Draw& draw);

// In [-rank, rank). Two paired choices.
int draw_axis(Draw& draw, int rank);

}  // namespace opvet

SELECT sum(m0), sum(m5), sum(m10), sum(m15), sum(m20), sum(m25), sum(m30), sum(m35),
  sum(m40), sum(m45), sum(m50), sum(m55), sum(m60), sum(m65), sum(m70), sum(m75),
  sum(m80), sum(m85), sum(m90), sum(m95), sum(m100), sum(m105), sum(m110), sum(m115),
  sum(m120), sum(m125), sum(m130), sum(m135), sum(m140), sum(m145), sum(m150), sum(m155),
  sum(m160), sum(m165), sum(m170), sum(m175), sum(m180), sum(m185), sum(m190), sum(m195)
FROM readings WHERE m3 < 15

%YAML 1.1
---
"Virtual0":
  supported_formats:
    - {width: 2304, height: 1296, frame_rates: [10]}
    - {width: 1152, height: 648, frame_rates: [10]}
  frames:
    path: /srv/camera/scene.jpg
  model: "Virtual camera"

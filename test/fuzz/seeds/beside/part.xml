<shape type="rectangle" version="3.0.0">
  <bsdf type="mask"><bsdf type="twosided"><bsdf type="diffuse"/></bsdf></bsdf>
  <emitter type="area"><rgb name="radiance" value="2"/></emitter>
</shape>

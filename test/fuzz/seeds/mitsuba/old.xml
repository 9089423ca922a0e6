<scene version="0.5.0">
  <sensor type="perspective"><float name="fov" value="40"/><string name="fovAxis" value="diagonal"/></sensor>
  <emitter type="sun"><float name="hour" value="9"/></emitter>
  <shape type="rectangle">
    <transform name="toWorld"><translate z="3"/></transform>
    <bsdf type="mixturebsdf">
      <string name="weights" value="0.3, 0.5"/>
      <bsdf type="phong"><srgb name="diffuseReflectance" value="#ff8000"/></bsdf>
      <bsdf type="plastic">
        <boolean name="nonlinear" value="true"/><float name="intIOR" value="1.4"/>
        <texture type="checkerboard" name="diffuseReflectance"><float name="uscale" value="4"/></texture>
      </bsdf>
    </bsdf>
    <emitter type="area"><blackbody name="radiance" temperature="5000K"/></emitter>
  </shape>
</scene>

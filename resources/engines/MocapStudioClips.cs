// Mocap Studio's import script for Unity 2020.2 or later. It has never been run in Unity.
//
// Put it in a folder named Editor. Each model with a FILE.clips.json beside it then gets its loop, events, curves,
// root motion node and additive reference pose as it is imported. An event calls the function of its name, with its
// context: void Footstep(string side). A curve drives the Animator parameter of its name.
#if UNITY_EDITOR
using System;
using System.IO;
using System.Linq;
using System.Security.Cryptography;
using UnityEditor;
using UnityEngine;

public class MocapStudioClips : AssetPostprocessor
{
    const string Suffix = ".clips.json";
    const int Version = 1;

#pragma warning disable 0649  // JsonUtility fills these
    [Serializable] class TimedEvent { public string name, context; public float time; }
    [Serializable] class Curve { public string name; public float[] values; }
    [Serializable] class Sidecar { public int version; public string sha256; public Clip[] clips; }

    [Serializable]
    class Clip
    {
        public string name, loop, root_bone, reference_clip;
        public float length;
        public bool root_motion, additive;
        public int reference_frame;
        public TimedEvent[] events;
        public Curve[] curves;
    }
#pragma warning restore 0649

    void OnPreprocessAnimation()
    {
        context.DependsOnSourceAsset(assetPath + Suffix);
        Clip[] described = Read();
        if (described.Length == 0) return;
        var importer = (ModelImporter)assetImporter;
        var takes = importer.defaultClipAnimations;
        var earlier = importer.clipAnimations;
        // A take's first clip is the whole take. Its other settings, and any further clips, stay as they were set.
        var clips = takes.Select(take => earlier.FirstOrDefault(own => own.takeName == take.takeName) ?? take).ToArray();
        for (int index = 0; index < clips.Length; index++)
        {
            Clip clip = described.FirstOrDefault(one => one.name == takes[index].takeName);
            if (clip == null && described.Length == 1 && clips.Length == 1) clip = described[0];
            if (clip == null) continue;
            clips[index].firstFrame = takes[index].firstFrame;
            clips[index].lastFrame = takes[index].lastFrame;
            Apply(clip, clips[index]);
            string root = importer.transformPaths.FirstOrDefault(path => path.Split('/').Last() == clip.root_bone);
            if (clip.root_motion && root != null) importer.motionNodeName = root;
        }
        var further = earlier.Where(own => takes.Any(take => take.takeName == own.takeName));
        importer.clipAnimations = clips.Union(further).ToArray();
    }

    void Apply(Clip clip, ModelImporterClipAnimation settings)
    {
        settings.loopTime = clip.loop != "";
        // The importer counts the time of events and curves from 0 to 1.
        settings.events = clip.events.Select(one => new AnimationEvent
        {
            functionName = one.name,
            stringParameter = one.context,
            time = clip.length > 0 ? Mathf.Clamp01(one.time / clip.length) : 0,
            messageOptions = SendMessageOptions.DontRequireReceiver,
        }).ToArray();
        settings.curves = clip.curves.Select(
            curve => new ClipAnimationInfoCurve { name = curve.name, curve = Linear(curve.values) }).ToArray();
        settings.hasAdditiveReferencePose = clip.additive && clip.reference_clip == "";
        if (settings.hasAdditiveReferencePose)
            settings.additiveReferencePoseFrame = settings.firstFrame + clip.reference_frame;
        else if (clip.additive)
            Warn(clip.name + " is additive on " + clip.reference_clip
                + ". Set that with AnimationUtility.SetAdditiveReferencePose.");
    }

    static AnimationCurve Linear(float[] values)
    {
        int last = values.Length - 1, steps = Math.Max(last, 1);
        return new AnimationCurve(values.Select((value, frame) => new Keyframe(
            (float)frame / steps,
            value,
            (value - values[Math.Max(frame - 1, 0)]) * steps,
            (values[Math.Min(frame + 1, last)] - value) * steps)).ToArray());
    }

    Clip[] Read()
    {
        if (!File.Exists(assetPath + Suffix)) return new Clip[0];
        try
        {
            var sidecar = JsonUtility.FromJson<Sidecar>(File.ReadAllText(assetPath + Suffix));
            if (sidecar == null || sidecar.clips == null) Warn("its sidecar is damaged.");
            else if (sidecar.version > Version) Warn("its sidecar needs a newer version of this script.");
            else if (sidecar.sha256 != Checksum()) Warn("its sidecar was written for another version of it.");
            else return sidecar.clips;
        }
        catch (ArgumentException) { Warn("its sidecar is damaged."); }
        return new Clip[0];
    }

    string Checksum()
    {
        using (var hash = SHA256.Create())
        using (var file = File.OpenRead(assetPath))
            return string.Concat(hash.ComputeHash(file).Select(part => part.ToString("x2")));
    }

    void Warn(string text) { Debug.LogWarning(assetPath + ": " + text); }
}
#endif

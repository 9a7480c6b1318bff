// A call in a LiveKit room. It reports the same events as the WebSocket does.

import { request } from "./api.js";

export class RoomLine {
  label = "LiveKit room";
  #room = new LivekitClient.Room({ stopLocalTrackOnUnpublish: false });
  #speaker = new Audio();
  #published = null;
  #closed = false;

  constructor(emit, topic) {
    const { RoomEvent } = LivekitClient;
    const room = this.#room;
    const showState = () => {
      const agent = [...room.remoteParticipants.values()].find((participant) => participant.isAgent);
      emit({ type: "state", state: agent?.attributes["lk.agent.state"] ?? "initializing" });
    };
    room
      .on(RoomEvent.ParticipantConnected, showState)
      .on(RoomEvent.ParticipantDisconnected, showState)
      .on(RoomEvent.ParticipantAttributesChanged, showState)
      .on(RoomEvent.Connected, showState)
      .on(RoomEvent.Reconnected, showState)
      .on(RoomEvent.SignalReconnecting, () => emit({ type: "state", state: "reconnecting" }))
      .on(RoomEvent.Reconnecting, () => emit({ type: "state", state: "reconnecting" }))
      .on(RoomEvent.Disconnected, (reason) => {
        emit({ type: reason === LivekitClient.DisconnectReason.ROOM_DELETED ? "ended" : "lost" });
      })
      .on(RoomEvent.TrackSubscribed, (track) => {
        track.attach(this.#speaker);
        emit({ type: "voice", stream: new MediaStream([track.mediaStreamTrack]) });
      });

    room.registerTextStreamHandler(topic, async (reader) => emit(JSON.parse(await reader.readAll())));
    room.registerTextStreamHandler("lk.transcription", async (reader, { identity }) => {
      // The caller's words come whole, again and again. The agent's come once, a few at a time.
      const { attributes } = reader.info;
      const role = identity === room.localParticipant.identity ? "user" : "assistant";
      const line = { type: "line", id: attributes["lk.segment_id"], role, text: "", final: false };
      for await (const words of reader) {
        line.text += words;
        emit(line);
      }
      emit({ ...line, final: role === "assistant" || attributes["lk.transcription_final"] === "true" });
    });
  }

  async connect() {
    const { server_url, participant_token } = await request("api/token", "{}");
    if (!this.#closed) await this.#room.connect(server_url, participant_token, { peerConnectionTimeout: 6000 });
  }

  async listenTo(track) {
    if (this.#published) return this.#published.track.replaceTrack(track);
    this.#published = await this.#room.localParticipant.publishTrack(track, {
      source: LivekitClient.Track.Source.Microphone,
      dtx: false,
    });
  }

  type(text) {
    return this.#room.localParticipant.sendText(text, { topic: "lk.chat" });
  }

  close() {
    this.#closed = true;
    this.#room.disconnect();
  }
}
